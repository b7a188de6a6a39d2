import { expect, test } from "vitest";
import { frequencyTicks } from "./axes";

test("octaves are evenly spaced up a scan", () => {
  expect(frequencyTicks([16, 256]).map(({ value, at }) => [value, +at.toFixed(6)])).toEqual([
    [16, 0],
    [32, 0.25],
    [64, 0.5],
    [128, 0.75],
    [256, 1],
  ]);
});

test("a narrow band is marked at its ends", () => {
  expect(frequencyTicks([40, 60]).map(({ value }) => value)).toEqual([40, 60]);
});
