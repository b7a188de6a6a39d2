import { useState } from "react";
import { COLOUR_LIMIT, DURATIONS, scanUrl, type useGlitch } from "../api/glitches";
import { figure, withUnit } from "../ui/format";
import { frequencyTicks, logPlace, timeTicks, type Tick } from "./axes";
import "./scans.css";

interface Props {
  detail: NonNullable<ReturnType<typeof useGlitch>["data"]>;
  run?: number;
}

const ENERGY_TICKS = [0, 5, 10, 15, 20, 25].map((value) => ({ value, at: value / COLOUR_LIMIT }));

/** A glitch's four Q-scans, with their axes and colour bar. */
export function Scans({ detail, run }: Props) {
  return (
    <figure className="scans">
      <span className="scans-y">Frequency (Hz)</span>
      {DURATIONS.map((duration) => (
        <Scan key={duration} detail={detail} run={run} duration={duration} />
      ))}
      <span className="scans-x">Time from the peak (s)</span>
      <figcaption>
        Normalised energy
        <div className="colour-bar">
          <Axis side="bottom" ticks={ENERGY_TICKS} />
        </div>
      </figcaption>
    </figure>
  );
}

function Scan({ detail, run, duration }: Props & { duration: number }) {
  const { glitch, frequency_axis: axis, blank_above: limit } = detail;
  const url = scanUrl(glitch.id, duration, run);
  const [failed, setFailed] = useState<string>();
  const blank = 1 - logPlace(limit, axis);
  return (
    <div className="scan">
      <img
        src={url}
        alt={`Q-scan of ${duration} s`}
        onError={() => setFailed(url)}
        onLoad={() => setFailed(undefined)}
      />
      {failed === url && <div className="scan-blank whole">The scan could not be loaded</div>}
      {blank > 0.005 && (
        <div
          className="scan-blank"
          style={{ height: `${100 * blank}%` }}
          title={`The sample rate allows nothing above ${withUnit(limit, "Hz")}`}
        >
          {blank > 0.06 && "no data"}
        </div>
      )}
      <b>{duration} s</b>
      <Axis side="left" ticks={frequencyTicks(axis)} />
      <Axis side="bottom" ticks={timeTicks(duration)} />
    </div>
  );
}

function Axis({ side, ticks }: { side: "left" | "bottom"; ticks: Tick[] }) {
  return (
    <div className={`axis ${side}`} aria-hidden>
      {ticks.map(({ value, at }) => (
        <span key={at} style={{ [side === "left" ? "bottom" : "left"]: `${100 * at}%` }}>
          <i>{figure(value)}</i>
        </span>
      ))}
    </div>
  );
}
