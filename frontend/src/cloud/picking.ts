/** From the cloud to pixels, and back from a pixel to the point under it. */

import { Matrix4, Vector3, type Camera } from "three";

export interface Pixel {
  x: number;
  y: number;
}

const REACH = 12;
const ON_THE_DOT = 3;

/** What a camera shows on a canvas of some size, in CSS pixels. */
export class Projection {
  private readonly matrix: Matrix4;
  private readonly scratch = new Vector3();

  constructor(
    camera: Camera,
    readonly width: number,
    readonly height: number,
  ) {
    camera.updateMatrixWorld();
    this.matrix = new Matrix4().multiplyMatrices(
      camera.projectionMatrix,
      camera.matrixWorldInverse,
    );
  }

  /** Return where a point is drawn, unless it is out of view. */
  pixel(point: Vector3): Pixel | undefined {
    const { x, y, z } = this.scratch.copy(point).applyMatrix4(this.matrix);
    if (!(Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1)) return undefined;
    return { x: ((1 + x) * this.width) / 2, y: ((1 - y) * this.height) / 2 };
  }

  /** Return the row drawn on top at a pixel or, failing that, the nearest within reach. */
  pick(positions: Float32Array, rows: Uint32Array, at: Pixel): number | undefined {
    const point = new Vector3();
    let best: number | undefined;
    let least = REACH ** 2;
    for (let place = rows.length - 1; place >= 0 && least > ON_THE_DOT ** 2; place--) {
      const pixel = this.pixel(point.fromArray(positions, 3 * rows[place]));
      const distance = pixel ? (pixel.x - at.x) ** 2 + (pixel.y - at.y) ** 2 : Infinity;
      if (distance < least) {
        least = distance;
        best = rows[place];
      }
    }
    return best;
  }
}
