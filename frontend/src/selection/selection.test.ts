import { Vector3 } from "three";
import { expect, test } from "vitest";
import { detectorCode } from "../api/columns";
import { View } from "../cloud/view";
import type { Filters } from "../state/place";
import { BY_TIME, passing, select } from "./filter";
import { following } from "./following";
import { lassoed, packLasso } from "./lasso";
import { falling, inOrder, rising } from "./order";
import type { Table } from "./table";

const T = 1270281618;
const table = {
  size: 4,
  time: Float64Array.of(T, T + 0.001, T + 1, NaN),
  snr: Float32Array.of(8.1, 20, 7.5, NaN),
  frequency: Float32Array.of(30, 100, 900, NaN),
  detector: Uint16Array.of(...["K1", "H1", "K1"].map(detectorCode), 0),
  cluster: Int32Array.of(1, 2, -1, 1),
  family: Int32Array.of(7, 0, 0, 9),
} as Table;
const families = [
  { id: 7, name: "Blip" },
  { id: 9, name: "Tomte" },
];
const noise = (at: number) => Math.abs(Math.sin(at * at + 1) * 1e4) % 1;

test.each<[Filters, number[]]>([
  [{}, [0, 1, 2, 3]],
  [{ start: T + 0.0005 }, [1, 2]],
  [{ start: T, end: T + 1 }, [0, 1]],
  [{ snr_min: 8.1, snr_max: 8.1 }, [0]],
  [{ frequency_max: 100, ifo: "K1" }, [0]],
  [{ cluster: [-1, 2] }, [1, 2]],
  [{ family: ["Tomte"], unlabelled: true }, [1, 2, 3]],
  [{ family: ["Nothing"] }, []],
])("the filters %j let through %j", (filters, rows) => {
  expect([...select(table, families, filters).rows]).toEqual(rows);
});

test("a view can look past its own filter", () => {
  const { failed } = select(table, families, { end: T + 0.0005, ifo: "K1" });
  expect([...passing(failed, BY_TIME)]).toEqual([0, 2]);
});

test("rows sort to the millisecond, with what is missing last", () => {
  const time = Float64Array.from({ length: 5000 }, (_, at) => T + noise(at));
  expect([...rising(time)].map((row) => time[row])).toEqual([...time.toSorted()]);
  expect([...rising(table.time)]).toEqual([0, 1, 2, 3]);
  expect([...inOrder(select(table, [], { cluster: [1, 2] }), falling(table.snr))]).toEqual([
    1, 0, 3,
  ]);
});

test("a lasso takes what is drawn inside it, even if it overshoots, and another can take away", () => {
  const positions = Float32Array.from({ length: 9000 }, (_, at) => 10 * noise(at) - 5);
  positions[0] = NaN;
  const view = new View({ eye: new Vector3(9, 12, 25), target: new Vector3() }, false, 900, 500);
  const circle = (radius: number) =>
    Array.from({ length: 250 }, (_, at) => ({
      x: 500 + radius * Math.cos(at / 35),
      y: 240 + radius * Math.sin(at / 35),
    }));
  const lassos = [packLasso(view, circle(120), false), packLasso(view, circle(50), true)];
  const mask = lassoed(lassos, positions, 3000);
  const pixels = view.project(positions);
  const away = (row: number) => Math.hypot(pixels[2 * row] - 500, pixels[2 * row + 1] - 240);
  const clear = [...mask.keys()].filter(
    (row) => ![50, 120].some((r) => Math.abs(away(row) - r) < 1.5),
  );
  expect(clear.filter((row) => mask[row])).toEqual(
    clear.filter((row) => away(row) > 50 && away(row) < 120),
  );
  expect(mask.filter(Boolean).length).toBeGreaterThan(300);
  expect(lassos[0].length).toBeLessThan(350);
  expect(lassoed(["3d*mangled"], positions, 3000).includes(1)).toBe(false);
});

test("a filter follows a split, a renaming and a merge of families", () => {
  const before = {
    items: [{ id: 1 }, { id: 2 }],
    membership: table.cluster,
    families,
    family: table.family,
  };
  const split = {
    ...before,
    items: [2, 3, 4].map((id) => ({ id })),
    membership: Int32Array.of(3, 2, -1, 4),
  };
  expect(following({ cluster: [1] }, before, split)).toEqual({ cluster: [3, 4] });
  expect(following({ cluster: [2], family: ["Blip"] }, before, split)).toBeUndefined();
  const renamed = { ...before, families: [{ id: 7, name: "Teardrop" }, families[1]] };
  expect(following({ family: ["Blip"] }, before, renamed)).toEqual({ family: ["Teardrop"] });
  const merged = { ...before, families: [families[1]], family: Int32Array.of(9, 0, 0, 9) };
  expect(following({ family: ["Blip"] }, before, merged)).toEqual({ family: ["Tomte"] });
});
