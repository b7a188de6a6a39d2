/** Where to divide a run's time in two, until the analyst says where. */

interface Segment {
  start: number;
  end: number;
}

export interface Split extends Segment {
  at: number;
  /** It is where the added data begins. If not, it halves the analysed time. */
  isArrival: boolean;
}

/** `times` has every glitch, of which the first `original` came before any were added. */
export function naturalSplit(
  analysed: Segment[],
  times: Float64Array,
  original: number,
): Split | null {
  if (!analysed.length) return null;
  const start = Math.floor(analysed.reduce((least, s) => Math.min(least, s.start), Infinity));
  const end = Math.ceil(analysed.reduce((most, s) => Math.max(most, s.end), -Infinity));
  const last = times.subarray(0, original).reduce((a, b) => (b > a ? b : a), -Infinity);
  const next = times.subarray(original).reduce((a, b) => (b > last && b < a ? b : a), Infinity);
  if (Number.isFinite(last) && Number.isFinite(next)) {
    const resumed = analysed.find((s) => s.start > last && s.start <= next && next < s.end);
    return { start, end, at: Math.floor(resumed?.start ?? (last + next) / 2), isArrival: true };
  }
  return { start, end, at: halfway(analysed, start, end), isArrival: false };
}

/** By bisection, since the segments of two detectors overlap. */
function halfway(analysed: Segment[], low: number, high: number): number {
  const before = (time: number) =>
    analysed.reduce((sum, { start, end }) => sum + Math.max(0, Math.min(end, time) - start), 0);
  const half = before(high) / 2;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (before(middle) < half) low = middle;
    else high = middle;
  }
  return high;
}
