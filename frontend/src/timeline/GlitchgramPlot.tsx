import { useMemo, useState } from "react";
import { useExploration } from "../explore/exploration";
import { GlitchTooltip } from "../glitches/GlitchTooltip";
import { byGroup, byNumber } from "../plot/colouring";
import { arrange } from "../plot/dots";
import { FigureButton } from "../plot/FigureButton";
import { RampKey } from "../plot/RampKey";
import { rowOf } from "../selection/table";
import { go, usePlace } from "../state/navigation";
import { choose } from "../state/picks";
import type { Place } from "../state/place";
import { Brush } from "./Brush";
import { useKinds } from "./kinds";
import { Glitchgram } from "./plots";
import type { PlotProps } from "./Timeline";

/** Time against peak frequency. */
export function GlitchgramPlot({ span, bar }: PlotProps) {
  const { run, table, clusters, families, selection, provenance } = useExploration();
  const { tint, glitch } = usePlace();
  const [hovered, setHovered] = useState<number>();
  const kinds = useKinds(tint === "family").grouping;
  const own = run.has_map ? clusters : families;
  const colouring = useMemo(
    () => (tint === "snr" ? byNumber("snr", table.snr, own) : byGroup(kinds ?? own)),
    [tint, table.snr, own, kinds],
  );
  // In steps, so that the dots are not arranged again at every turn of the wheel.
  const [[start, end], [first, last]] = [span.timespan.span, span.whole];
  const inView = 4 ** Math.round(Math.log2((end - start) / (last - first)) / 2);
  const dots = useMemo(
    () => arrange(colouring, selection, true, inView),
    [colouring, selection, inView],
  );
  const plot = useMemo(
    () => new Glitchgram(table, dots, span.timespan),
    [table, dots, span.timespan],
  );
  const inspected = plot.placeOf(rowOf(table, glitch) ?? -1);

  const figure = () => ({
    ...provenance,
    title: "Glitchgram",
    width: 1000,
    height: 420,
    draw: plot.draw,
    ramp: colouring.ramp,
    groups: colouring.ramp ? undefined : [...colouring.grouping.groups.values()],
  });
  return (
    <>
      {bar(
        <>
          <select
            className="field"
            aria-label="Colour of the glitchgram"
            value={tint}
            onChange={(event) => go({ tint: event.target.value as Place["tint"] })}
          >
            <option value="snr">By SNR</option>
            <option value="family">By family</option>
          </select>
          {colouring.ramp && <RampKey ramp={{ ...colouring.ramp, title: "" }} />}
        </>,
        <FigureButton what="the glitchgram" figure={figure} />,
      )}
      <Brush
        label="Glitchgram"
        draw={plot.draw}
        span={span}
        band={plot.band}
        onHover={(frame, at) => setHovered(at && plot.rowAt(frame, at.x, at.y))}
        onClick={(frame, { x, y }, event) => {
          const row = plot.rowAt(frame, x, y);
          if (row !== undefined) choose(table.id[row], event);
          return row !== undefined;
        }}
      >
        {inspected.x >= 0 && inspected.x <= 1 && (
          <div
            className="ring selected"
            style={{ left: `${100 * inspected.x}%`, top: `${100 * inspected.y}%` }}
          />
        )}
        {hovered !== undefined && (
          <GlitchTooltip row={hovered} at={plot.placeOf(hovered)} grouping={colouring.grouping} />
        )}
      </Brush>
    </>
  );
}
