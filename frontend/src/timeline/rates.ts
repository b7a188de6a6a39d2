/** Glitches per analysed hour, with Poisson errors. */

import { detectorCode } from "../api/columns";
import type { Grouping } from "../clusters/groups";
import type { Range, Table } from "../selection/table";
import { analysed, covers, type Coverage } from "./coverage";

/** The probability on each side of a 68% interval. */
const TAIL = 0.158655;

export interface Rate {
  count: number;
  /** Each is per hour, and NaN if no time was analysed. */
  rate: number;
  low: number;
  high: number;
}

/** The 68% interval is Garwood's, in the Wilson-Hilferty approximation, so it holds at few counts. */
export function rateOf(count: number, seconds: number): Rate {
  const bound = (n: number, sign: number) => n * (1 - 1 / (9 * n) + sign / (3 * Math.sqrt(n))) ** 3;
  const per = seconds > 0 ? 3600 / seconds : NaN;
  const low = count && bound(count, -1);
  const high = count ? bound(count + 1, 1) : -Math.log(TAIL);
  return { count, rate: count * per, low: low * per, high: high * per };
}

/** Return the rows whose glitch is in analysed time: only those have a time to be divided by. */
export function inAnalysedTime(table: Table, rows: Uint32Array, coverage: Coverage): Uint32Array {
  const { time, detector } = table;
  const segments = new Map([...coverage].map(([ifo, own]) => [detectorCode(ifo), own]));
  return rows.filter((row) => covers(segments.get(detector[row]) ?? [], time[row]));
}

export interface Bins {
  start: number;
  step: number;
  count: number;
}

/** Return each group's rate in each bin, in the order of `grouping.list`. */
export function binnedRates(
  time: Float64Array,
  rows: Uint32Array,
  { list, place }: Grouping,
  coverage: Coverage,
  { start, step, count }: Bins,
): Rate[][] {
  const counts = new Uint32Array(list.length * count);
  for (let at = 0; at < rows.length; at++) {
    const bin = Math.floor((time[rows[at]] - start) / step);
    if (bin >= 0 && bin < count) counts[place[rows[at]] * count + bin]++;
  }
  const seconds = Array.from({ length: count }, (_, bin) => {
    const edges: Range = [start + bin * step, start + (bin + 1) * step];
    return analysed(coverage, edges);
  });
  return list.map((_, group) =>
    seconds.map((own, bin) => rateOf(counts[group * count + bin], own)),
  );
}
