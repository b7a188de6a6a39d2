/** The time that was analysed. Each detector's segments are in order and do not overlap. */

import type { Schemas } from "../api/client";
import type { Range } from "../selection/table";

export type Coverage = Map<string, Range[]>;

export function coverageOf(segments: Schemas["Span"][], only?: string): Coverage {
  const coverage: Coverage = new Map();
  for (const { ifo, start, end, reason } of segments) {
    if (reason || (only && ifo !== only)) continue;
    if (!coverage.has(ifo)) coverage.set(ifo, []);
    coverage.get(ifo)!.push([start, end]);
  }
  return coverage;
}

/** Return the parts of a period in which no detector was analysed. */
export function gaps(coverage: Coverage, [start, end]: Range): Range[] {
  const found: Range[] = [];
  let reached = start;
  for (const [from, to] of [...coverage.values()].flat().sort((a, b) => a[0] - b[0])) {
    if (from > reached && reached < end) found.push([reached, Math.min(from, end)]);
    reached = Math.max(reached, to);
  }
  return reached < end ? [...found, [reached, end]] : found;
}

/** Return the analysed seconds of a period, added over the detectors. */
export function analysed(coverage: Coverage, [start, end]: Range): number {
  let seconds = 0;
  for (const segments of coverage.values()) {
    for (let at = firstAfter(segments, start); segments[at]?.[0] < end; at++) {
      seconds += Math.min(end, segments[at][1]) - Math.max(start, segments[at][0]);
    }
  }
  return seconds;
}

export function covers(segments: Range[], time: number): boolean {
  return segments[firstAfter(segments, time)]?.[0] <= time;
}

/** Return the place of the first segment that ends after a time. */
function firstAfter(segments: Range[], time: number): number {
  let low = 0;
  for (let high = segments.length; low < high;) {
    const middle = (low + high) >> 1;
    if (segments[middle][1] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}
