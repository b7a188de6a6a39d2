import { PerspectiveCamera, Vector3 } from "three";
import { expect, test } from "vitest";
import { pick } from "../plot/raster";
import { coreOf, fit } from "./framing";
import { FIELD_OF_VIEW, packPose, TANGENT, unpackPose, View } from "./view";

const rows = (length: number) => Array.from({ length }, (_, row) => row);
const pose = { eye: new Vector3(4, 7, 30), target: new Vector3(1, -2, 3) };

test("a view projects as a camera of three.js does", () => {
  const camera = new PerspectiveCamera(FIELD_OF_VIEW, 2);
  camera.position.copy(pose.eye);
  camera.lookAt(pose.target);
  camera.updateMatrixWorld();
  const { x, y } = new Vector3(3, 1, -5).project(camera);
  const [pixel] = new View(pose, false, 800, 400).pixels(Float32Array.of(3, 1, -5));
  expect(pixel.x).toBeCloseTo(400 * (1 + x));
  expect(pixel.y).toBeCloseTo(200 * (1 - y));
});

test("in a flat view depth moves nothing", () => {
  const near = new Vector3(3, 1, -5);
  const far = near.clone().add(pose.target).sub(pose.eye);
  const [a, b] = new View(pose, true, 800, 400).pixels(Float32Array.of(...near, ...far));
  expect(Math.hypot(a.x - b.x, a.y - b.y)).toBeLessThan(1e-3);
});

test("a pose survives a link, and a mangled one is refused", () => {
  expect(unpackPose(packPose(pose))).toEqual(pose);
  expect(["", "1_2_3", "1_2_3_1_2_3", "1_2_3_4_5_x"].filter(unpackPose)).toEqual([]);
});

test("the view is filled by a cluster, not by its one far stray or its unplaced member", () => {
  const positions = Float32Array.from(rows(153), (at) => 20 + Math.sin(at * at));
  positions[0] = 1e4;
  positions[3] = NaN;
  const core = coreOf(positions, rows(51))!;
  const slope = { x: TANGENT / 2, y: TANGENT / 2 };
  const fitted = fit(core.points, new Vector3(1, 1, 1).normalize(), slope);
  const pixels = new View(fitted, false, 100, 100).pixels(core.positions);
  expect(pixels).toHaveLength(49);
  expect(Math.max(...pixels.flatMap(({ x, y }) => [x - 50, y - 50].map(Math.abs)))).toBeCloseTo(25);
  expect(coreOf(positions, [1])).toBeUndefined();
});

test("a click picks the point on top, and never one behind the camera", () => {
  const view = new View({ eye: new Vector3(0, 0, 10), target: new Vector3() }, false, 100, 100);
  const pixels = view.project(Float32Array.of(0, 0, 1, 0, 0, -1, 0, 0, 20));
  expect(pick(pixels, 51, 50)).toBe(1);
  expect(pick(pixels, 80, 50)).toBeUndefined();
});
