/** Where the camera stands, as it is kept in a link, and what it sees from there. */

import { MathUtils, Matrix4, Vector3 } from "three";

export const FIELD_OF_VIEW = 30;
export const TANGENT = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
export const UP = new Vector3(0, 1, 0);

export interface Pose {
  target: Vector3;
  eye: Vector3;
}

export interface Pixel {
  x: number;
  y: number;
}

export function packPose({ eye, target }: Pose): string {
  return [...eye, ...target].map((value) => +value.toFixed(3)).join("_");
}

export function unpackPose(text: string | undefined): Pose | undefined {
  const values = text?.split("_").map(parseFloat) ?? [];
  if (values.length !== 6 || !values.every((value) => Math.abs(value) < 1e6)) return undefined;
  const [eye, target] = [0, 3].map((at) => new Vector3().fromArray(values, at));
  return eye.equals(target) ? undefined : { eye, target };
}

/** What a pose shows on a canvas of some size. A flat view has no perspective. */
export class View {
  /** From a position to (x w, y w, 0, w), in pixels from the top left. At the target, w is 1. */
  readonly matrix: Matrix4;

  constructor(
    readonly pose: Pose,
    readonly flat: boolean,
    readonly width: number,
    readonly height: number,
  ) {
    const { eye, target } = pose;
    const distance = eye.distanceTo(target);
    const seen = new Matrix4().lookAt(eye, target, UP).setPosition(eye).invert();
    const scale = height / (2 * TANGENT * distance);
    const [z, one] = flat ? [0, 1] : [-1 / distance, 0];
    const [x, y] = [width / 2, height / 2];
    // prettier-ignore
    this.matrix = new Matrix4(
      scale, 0, x * z, x * one,
      0, -scale, y * z, y * one,
      0, 0, 0, 0,
      0, 0, z, one,
    ).multiply(seen);
  }

  /** Return the pixel of each point, as x and y in turn. It is NaN behind the camera. */
  project(positions: Float32Array, count = positions.length / 3): Float32Array {
    const [xx, yx, , wx, xy, yy, , wy, xz, yz, , wz, x1, y1, , w1] = this.matrix.elements;
    const pixels = new Float32Array(2 * count);
    for (let at = 0; at < count; at++) {
      const x = positions[3 * at];
      const y = positions[3 * at + 1];
      const z = positions[3 * at + 2];
      const w = wx * x + wy * y + wz * z + w1;
      const shrink = w > 1e-3 ? 1 / w : NaN;
      pixels[2 * at] = (xx * x + xy * y + xz * z + x1) * shrink;
      pixels[2 * at + 1] = (yx * x + yy * y + yz * z + y1) * shrink;
    }
    return pixels;
  }

  /** Return where each point that is in view is drawn. */
  pixels(positions: Float32Array): Pixel[] {
    const all = this.project(positions);
    const found = [];
    for (let at = 0; at < all.length; at += 2) {
      const [x, y] = [all[at], all[at + 1]];
      if (x >= 0 && x <= this.width && y >= 0 && y <= this.height) found.push({ x, y });
    }
    return found;
  }
}
