import { expect, test } from "vitest";
import type { Cluster } from "../api/client";
import { groupByCluster, tally } from "../clusters/groups";
import { passing } from "../selection/filter";
import { logTicks, octaveTicks } from "./axes";
import { byGroup } from "./colouring";
import { arrange, thinned } from "./dots";

const SIZE = 200_000;
// 27 of cluster 2 come first, then 5 outliers, and the rest are of cluster 1.
const membership = new Int32Array(SIZE).fill(1).fill(2, 0, 27).fill(-1, 27, 32);
const items = [1, 2].map((id) => ({ id, name: null, colour: id }) as Cluster);
const clusters = groupByCluster(items, membership, SIZE);
const selecting = (failed: Uint8Array) => ({ failed, rows: passing(failed) });

test("a rare family is drawn larger than a common one, and over it", () => {
  const { rows, sizes } = arrange(byGroup(clusters), selecting(new Uint8Array(SIZE)), true);
  expect([0, 5, SIZE - 27].map((at) => membership[rows[at]])).toEqual([-1, 1, 2]);
  expect(sizes.at(-1)).toBeGreaterThan(3 * sizes[5]);
});

test("what is not selected is drawn behind, or not at all", () => {
  const selection = selecting(new Uint8Array(SIZE).fill(1).fill(0, 100, 110));
  expect(arrange(byGroup(clusters), selection, true).rows.slice(-10)).toEqual(selection.rows);
  expect(arrange(byGroup(clusters), selection, false).rows).toEqual(selection.rows);
});

test("a thinned cloud keeps every member of its small clusters", () => {
  const selection = selecting(new Uint8Array(SIZE));
  const { rows } = thinned(
    arrange(byGroup(clusters), selection, true),
    20_000,
    [clusters],
    selection,
  );
  expect(rows.length).toBeLessThan(20_000);
  expect([...tally(clusters, rows)].slice(1)).toEqual([27, 5]);
});

test("octaves are evenly spaced up a scan, and a narrow band is marked at its ends", () => {
  expect(octaveTicks([16, 256]).map(({ at }) => +at.toFixed(6))).toEqual([0, 0.25, 0.5, 0.75, 1]);
  expect(octaveTicks([40, 60]).map(({ text }) => text)).toEqual(["40", "60"]);
});

test("a log axis has ticks however wide or narrow it is", () => {
  const texts = (low: number, high: number) => logTicks([low, high], 4).map(({ text }) => text);
  expect(texts(8, 2000)).toEqual(["10", "100", "1000"]);
  expect(texts(7.5, 60)).toEqual(["10", "20", "50"]);
  expect(texts(61, 85).length).toBeGreaterThan(1);
});
