import { expect, test } from "vitest";
import { figure, gps, offset, percent } from "./format";

test("times keep their milliseconds, and offsets their sign", () => {
  expect(gps(1270281618.251)).toBe("1270281618.251");
  expect([0.25, -1.5, -0.0001].map(offset)).toEqual(["+0.250 s", "−1.500 s", "0.000 s"]);
});

test("small and missing values are not shown as zero", () => {
  expect(percent(27 / 45345)).toBe("0.06%");
  expect([2287.7, 0.00586, NaN, null].map(figure)).toEqual(["2288", "0.0059", "–", "–"]);
});
