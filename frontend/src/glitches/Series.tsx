import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Scan } from "../api/glitches";
import { clip, drawAxes, inset, linearTicks, type Draw } from "../plot/axes";
import { CanvasPlot } from "../plot/CanvasPlot";
import { FigureButton } from "../plot/FigureButton";
import { Choice } from "../ui/Choice";
import type { ScanSet } from "./scanSet";

interface Props {
  query: UseQueryResult<Scan>;
  about: Pick<ScanSet, "title" | "about" | "simulated">;
}

/** The whitened strain round a time. */
export function Series({ query: { data, error }, about }: Props) {
  const [seconds, setSeconds] = useState(1);
  const draw = useMemo(() => data && drawSeries(data, seconds), [data, seconds]);
  return (
    <section aria-label="Whitened strain">
      <header className="row">
        <h3>Whitened strain</h3>
        {draw && (
          <div className="row pushed">
            <Choice
              label="Length of the series"
              options={[0.25, 1, 4].map((s) => [s, `${s} s`])}
              value={seconds}
              onChange={setSeconds}
            />
            <FigureButton
              what="the whitened strain"
              figure={() => ({
                ...about,
                title: `${about.title}, whitened strain`,
                width: 900,
                height: 300,
                draw,
              })}
            />
          </div>
        )}
      </header>
      <div className="series">
        {draw ? (
          <CanvasPlot label="Whitened strain against time" draw={draw} />
        ) : (
          <p className="muted">{error?.message ?? "Whitening the strain…"}</p>
        )}
      </div>
    </section>
  );
}

function drawSeries(
  { series, series_start: start, series_rate: rate }: Scan,
  seconds: number,
): Draw {
  const [first, last] = [-0.5, 0.5].map((side) =>
    Math.max(0, Math.round((side * seconds - start) * rate)),
  );
  const shown = series.slice(first, last + 1);
  const peak = 1.1 * shown.reduce((most, value) => Math.max(most, Math.abs(value)), 4);
  return (context, box, ink) => {
    const frame = inset(box, ink);
    const across = { ticks: linearTicks([-seconds / 2, seconds / 2], 4), title: "Time (s)" };
    drawAxes(context, frame, ink, across, {
      ticks: linearTicks([-peak, peak], 3),
      title: "σ of the noise",
    });
    clip(context, frame, () => {
      context.beginPath();
      shown.forEach((value, at) => {
        const share = (start + (first + at) / rate) / seconds + 0.5;
        context.lineTo(
          frame.x + share * frame.width,
          frame.y + (frame.height * (1 - value / peak)) / 2,
        );
      });
      Object.assign(context, {
        strokeStyle: ink.accent,
        lineWidth: 0.75,
        lineJoin: "bevel",
      }).stroke();
    });
  };
}
