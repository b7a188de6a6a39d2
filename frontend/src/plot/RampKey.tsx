import type { Tick } from "./axes";
import type { Ramp } from "./colouring";
import "./plot.css";

export function RampKey({ ramp: { title, colours, ticks } }: { ramp: Ramp }) {
  return (
    <div className="ramp">
      {title}
      <div style={{ background: `linear-gradient(to right, ${colours.join()})` }}>
        <TickMarks side="bottom" ticks={ticks} />
      </div>
    </div>
  );
}

/** The ticks along one side of its parent. */
export function TickMarks({ side, ticks }: { side: "left" | "bottom"; ticks: Tick[] }) {
  return (
    <div className={`axis ${side}`} aria-hidden>
      {ticks.map(({ text, at }) => (
        <span key={at} style={{ [side === "left" ? "bottom" : "left"]: `${100 * at}%` }}>
          <i>{text}</i>
        </span>
      ))}
    </div>
  );
}
