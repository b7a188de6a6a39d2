import { PerspectiveCamera, Vector3 } from "three";
import { expect, test } from "vitest";
import { OUTLIERS, type Group } from "../clusters/groups";
import { dotSize, drawingOrder } from "./dots";
import { coreOf, fit } from "./framing";
import { Projection } from "./picking";

const rows = (length: number) => Array.from({ length }, (_, row) => row);

function looking(eye: Vector3, target: Vector3): Projection {
  const camera = new PerspectiveCamera(90, 1);
  camera.position.copy(eye);
  camera.lookAt(target);
  return new Projection(camera, 100, 100);
}

test("a rare family is drawn larger than a common one, and over it", () => {
  const group = (key: number, size: number) => ({ key, members: rows(size) }) as Group;
  const [rare, common, outliers] = [group(1, 27), group(2, 36_000), group(OUTLIERS, 5)];
  const keys = (focus?: Group) =>
    drawingOrder([rare, common, outliers], focus).map(({ key }) => key);
  expect(keys()).toEqual([OUTLIERS, 2, 1]);
  expect(keys(common)).toEqual([OUTLIERS, 1, 2]);
  expect(dotSize(27)).toBeGreaterThan(3 * dotSize(36_000));
});

test("the view is filled by a cluster, not by its one far stray", () => {
  const positions = Float32Array.from(rows(150), (at) => 20 + Math.sin(at * at));
  positions[0] = 1e4;
  const { points } = coreOf(positions, rows(50));
  const { eye, target } = fit(points, new Vector3(1, 1, 1).normalize(), { x: 0.5, y: 0.5 });
  const pixels = points.map((point) => looking(eye, target).pixel(point)!);
  expect(points).toHaveLength(49);
  expect(Math.max(...pixels.flatMap(({ x, y }) => [x - 50, y - 50].map(Math.abs)))).toBeCloseTo(25);
});

test("a click picks the point on top, and never one behind the camera", () => {
  const projection = looking(new Vector3(0, 0, 10), new Vector3());
  const positions = Float32Array.of(0, 0, 1, 0, 0, -1, 0, 0, 20);
  expect(projection.pick(positions, Uint32Array.of(0, 1, 2), { x: 51, y: 50 })).toBe(1);
  expect(projection.pick(positions, Uint32Array.of(0, 1, 2), { x: 80, y: 50 })).toBeUndefined();
});
