import { expect, test } from "vitest";
import { detectorCode } from "../api/columns";
import { groupByFamily } from "../clusters/groups";
import type { Table } from "../selection/table";
import { period, snap, utcText } from "./clock";
import { analysed, coverageOf, gaps } from "./coverage";
import { binnedRates, inAnalysedTime, rateOf } from "./rates";

test("GPS times read as UTC either side of a leap second", () => {
  expect(utcText(1126259462)).toBe("2015-09-14 09:50:45");
  expect(utcText(1270281618)).toBe("2020-04-07 08:00:00");
  expect(snap(1270281618 + 1700, 3600)).toBe(1270281618);
  expect(period(1270281618, 1270285218)).toBe("2020-04-07 08:00 – 09:00 UTC");
});

// From scipy.stats.chi2, at 68.27%.
test.each([
  [0, 0, 1.841],
  [1, 0.173, 3.3],
  [3, 1.367, 5.918],
  [27, 21.836, 33.26],
])("%i glitches in an hour are a rate of %f to %f", (count, low, high) => {
  const rate = rateOf(count, 3600);
  expect(Math.abs(rate.low - low)).toBeLessThan(0.015);
  expect(Math.abs(rate.high - high)).toBeLessThan(0.015);
});

const coverage = coverageOf([
  { ifo: "H1", start: 0, end: 1800, reason: null },
  { ifo: "H1", start: 1800, end: 2000, reason: "too short" },
  { ifo: "L1", start: 900, end: 2700, reason: null },
  { ifo: "L1", start: 7200, end: 7560, reason: null },
]);

test("a gap is where no detector was analysed, and analysed time adds over detectors", () => {
  expect(gaps(coverage, [100, 8000])).toEqual([
    [2700, 7200],
    [7560, 8000],
  ]);
  expect(analysed(coverage, [1000, 7300])).toBe(800 + 1700 + 100);
});

test("a rate divides by the time that was analysed, and counts only the glitches in it", () => {
  const table = {
    time: Float64Array.of(10, 1900, 1900, 7300),
    detector: Uint16Array.from(["H1", "H1", "L1", "L1"], detectorCode),
  } as Table;
  const rows = inAnalysedTime(table, Uint32Array.of(0, 1, 2, 3), coverage);
  const all = groupByFamily([], new Int32Array(4), 4);
  const [rates] = binnedRates(table.time, rows, all, coverage, { start: 0, step: 3600, count: 3 });
  expect(rates.map(({ rate }) => rate)).toEqual([2, NaN, 10]);
});
