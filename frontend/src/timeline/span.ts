/** The stretch of time that the timeline shows. It is in the URL, and filters nothing. */

import { useMemo } from "react";
import { useSegments } from "../api/runs";
import { useExploration } from "../explore/exploration";
import { extent, type Range } from "../selection/table";
import { useParameter } from "../state/navigation";
import { coverageOf, gaps } from "./coverage";

const SHORTEST_SECONDS = 2;

export type Span = ReturnType<typeof useSpan>;

export function useSpan() {
  const { run, table, filters } = useExploration();
  const query = useSegments(run);
  const [text, setText] = useParameter("explore.span");
  const { data: segments } = query;
  const coverage = useMemo(() => coverageOf(segments ?? [], filters.ifo), [segments, filters.ifo]);
  const whole = useMemo((): Range => {
    let [start, end] = extent(table.time);
    for (const segment of segments?.filter(({ reason }) => !reason) ?? []) {
      [start, end] = [Math.min(start, segment.start), Math.max(end, segment.end)];
    }
    // A glitch at either end should not be cut in half by the frame.
    const room = (end - start) / 150;
    const [first, last] = extent(table.time);
    return [
      Math.floor(Math.min(start, first - room - 1)),
      Math.ceil(Math.max(end, last + room + 1)),
    ];
  }, [table.time, segments]);
  const timespan = useMemo(() => {
    const [start, end] = text?.split("_").map(Number) ?? [];
    const span: Range = start >= 0 && end > start && end < 4e9 ? [start, end] : whole;
    // With no segments at all, nothing is known of what was analysed.
    return { span, gaps: segments?.length ? gaps(coverage, span) : [] };
  }, [text, whole, segments, coverage]);

  /** Show a stretch, slid or cut to fit in the run, or with none the whole run. */
  const show = (wanted: Range = whole) => {
    const length = Math.max(SHORTEST_SECONDS, wanted[1] - wanted[0]);
    if (length >= whole[1] - whole[0]) return setText(undefined);
    const start = Math.max(whole[0], Math.min(wanted[0], whole[1] - length));
    setText(`${+start.toFixed(2)}_${+(start + length).toFixed(2)}`);
  };
  return { query, coverage, whole, timespan, zoomed: text !== undefined, show };
}
