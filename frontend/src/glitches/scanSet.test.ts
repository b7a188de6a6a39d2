import { expect, test } from "vitest";
import { calibratedBand, uncalibrated, type ScanSet } from "./scanSet";

const IN_O3GK = 1270290000;

test("only KAGRA's real strain of O3GK is marked as uncalibrated", () => {
  expect(calibratedBand("K1", IN_O3GK, false)).toEqual([30, 1500]);
  expect(calibratedBand("K1", IN_O3GK, true)).toBeUndefined();
  expect(calibratedBand("H1", IN_O3GK, false)).toBeUndefined();
  expect(calibratedBand("K1", 1369000000, false)).toBeUndefined();
});

test("the marked bands end at 30 and 1500 Hz, where the scan has any data", () => {
  const scans = { axis: [3, 3000], calibrated: [30, 1500], blankAbove: 3000 } as unknown as ScanSet;
  const [below, above] = uncalibrated(scans);
  expect(below).toBeCloseTo(1 / 3);
  expect(above).toBeCloseTo(Math.log10(2) / 3);
  expect(uncalibrated({ ...scans, blankAbove: 1291 })[1]).toBe(0);
});
