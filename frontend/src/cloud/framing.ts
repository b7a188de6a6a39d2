/** Where the camera stands so that every cluster, however small, is in view. */

import { Vector3 } from "three";
import { spread } from "../clusters/groups";
import { UP, type Pose } from "./view";

const SAMPLE = 300;

/** The body of a cluster, without the strays that UMAP throws far from it. */
export interface Core {
  centre: Vector3;
  points: Vector3[];
  /** The points again, to project. */
  positions: Float32Array;
}

/** The tangents of half the field of view. */
export interface Slope {
  x: number;
  y: number;
}

const median = (values: number[]) => Float64Array.from(values).sort()[values.length >> 1];

/** There is none if no member has a place on the map. */
export function coreOf(positions: Float32Array, members: ArrayLike<number>): Core | undefined {
  const points = spread(members, SAMPLE)
    .map((row) => new Vector3().fromArray(positions, 3 * row))
    .filter(({ x }) => Number.isFinite(x));
  if (!points.length) return undefined;
  const centre = new Vector3(
    ...(["x", "y", "z"] as const).map((axis) => median(points.map((point) => point[axis]))),
  );
  const distances = points.map((point) => point.distanceTo(centre)).sort((a, b) => a - b);
  const reach = 2 * distances[Math.floor(0.9 * (distances.length - 1))];
  const near = points.filter((point) => point.distanceTo(centre) <= reach);
  return {
    centre,
    points: near,
    positions: Float32Array.from(near.flatMap((point) => [...point])),
  };
}

/** Return the pose, looking back along `direction`, in which the points just fill the view. */
export function fit(points: Vector3[], direction: Vector3, slope: Slope): Pose {
  const right = UP.clone().cross(direction).normalize();
  const up = direction.clone().cross(right);
  const most = (measure: (point: Vector3) => number) =>
    points.reduce((best, point) => Math.max(best, measure(point)), -Infinity);

  // Push each pair of the frustum's planes in until both touch a point; they meet at the eye.
  const meet = (axis: Vector3, tangent: number) => {
    const high = most((point) => point.dot(axis) + tangent * point.dot(direction));
    const low = most((point) => -point.dot(axis) + tangent * point.dot(direction));
    return { along: (high - low) / 2, back: (high + low) / (2 * tangent) };
  };
  const across = meet(right, slope.x);
  const upward = meet(up, slope.y);
  const nearest = most((point) => point.dot(direction));
  const farthest = -most((point) => -point.dot(direction));
  const middle = (nearest + farthest) / 2;
  const back = Math.max(across.back, upward.back, 2 * nearest - middle + 1e-3);
  const axis = right.multiplyScalar(across.along).addScaledVector(up, upward.along);
  return {
    target: axis.clone().addScaledVector(direction, middle),
    eye: axis.addScaledVector(direction, back),
  };
}

/** Return the direction, from above, in which the clusters are farthest apart on the screen. */
export function clearestDirection(cores: Core[], slope: Slope): Vector3 {
  const some = spread(cores, 40);
  const outline = some.flatMap((core) => spread(core.points, 12));
  const crowding = (direction: Vector3) => {
    const { eye } = fit(outline, direction, slope);
    const sights = some.map(({ centre }) => centre.clone().sub(eye));
    const angles = sights.flatMap((a, at) => sights.slice(0, at).map((b) => a.angleTo(b)));
    return angles.reduce((sum, angle) => sum + 1 / (angle + 1e-6), 0);
  };
  const candidates = [1.3, 1.05, 0.8, 0.55].flatMap((polar) =>
    Array.from({ length: 24 }, (_, step) =>
      new Vector3().setFromSphericalCoords(1, polar, (step * Math.PI) / 12),
    ),
  );
  const scores = candidates.map(crowding);
  return candidates[scores.indexOf(Math.min(...scores))];
}
