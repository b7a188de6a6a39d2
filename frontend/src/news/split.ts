/** Where to divide a run's time in two, until the analyst says where. */

import type { Schemas } from "../api/client";
import { analysed as secondsIn, coverageOf, type Coverage } from "../timeline/coverage";

export interface Split {
  start: number;
  end: number;
  at: number;
  /** It is where the added data begins. If not, it halves the analysed time. */
  isArrival: boolean;
}

/** `times` has every glitch, of which the first `original` came before any were added. */
export function naturalSplit(
  segments: Schemas["Span"][],
  times: Float64Array,
  original: number,
): Split | null {
  const analysed = segments.filter(({ reason }) => !reason);
  if (!analysed.length) return null;
  const start = Math.floor(analysed.reduce((least, s) => Math.min(least, s.start), Infinity));
  const end = Math.ceil(analysed.reduce((most, s) => Math.max(most, s.end), -Infinity));
  const last = times.subarray(0, original).reduce((a, b) => (b > a ? b : a), -Infinity);
  const next = times.subarray(original).reduce((a, b) => (b > last && b < a ? b : a), Infinity);
  if (Number.isFinite(last) && Number.isFinite(next)) {
    const resumed = analysed.find((s) => s.start > last && s.start <= next && next < s.end);
    return { start, end, at: Math.floor(resumed?.start ?? (last + next) / 2), isArrival: true };
  }
  return { start, end, at: halfway(coverageOf(analysed), start, end), isArrival: false };
}

/** By bisection, since the segments of two detectors overlap. */
function halfway(coverage: Coverage, start: number, end: number): number {
  const before = (time: number) => secondsIn(coverage, [start, time]);
  let [low, high] = [start, end];
  const half = before(high) / 2;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (before(middle) < half) low = middle;
    else high = middle;
  }
  return high;
}
