import { expect, test } from "vitest";
import { naturalSplit } from "./split";

const locks = [
  { ifo: "K1", start: 100, end: 400, reason: null },
  { ifo: "K1", start: 400, end: 8000, reason: "gap" },
  { ifo: "K1", start: 9000, end: 9100, reason: null },
];

test("the split is where the added data begins", () => {
  const times = Float64Array.of(150, NaN, 390, 9050, 9020);
  expect(naturalSplit(locks, times, 3)).toEqual({
    start: 100,
    end: 9100,
    at: 9000,
    isArrival: true,
  });
  expect(naturalSplit(locks, Float64Array.of(150, 250), 1)?.at).toBe(200);
});

test("with nothing added later, it halves the analysed time rather than the calendar", () => {
  expect(naturalSplit(locks, new Float64Array(), 5)).toMatchObject({ at: 300, isArrival: false });
  expect(naturalSplit(locks, Float64Array.of(9050, 150), 1)?.isArrival).toBe(false);
  expect(naturalSplit([], new Float64Array(), 0)).toBeNull();
});
