/** The points of the cloud: their colours and sizes, and the order in which they are drawn. */

import { BufferAttribute, BufferGeometry, Points, ShaderMaterial } from "three";
import { OUTLIERS, type Group } from "../clusters/groups";
import { channels, GREY } from "../clusters/palette";

const vertexShader = /* glsl */ `
  uniform float scale;
  uniform float focalDistance;
  attribute vec4 tint;
  attribute float size;
  varying vec4 colour;
  varying float diameter;

  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    colour = tint;
    diameter = size * scale * clamp(focalDistance / -seen.z, 0.85, 1.2);
    gl_PointSize = diameter;
    gl_Position = projectionMatrix * seen;
  }`;

const fragmentShader = /* glsl */ `
  varying vec4 colour;
  varying float diameter;

  void main() {
    float inside = (0.5 - length(gl_PointCoord - 0.5)) * diameter;
    // A darker rim keeps overlapping dots apart, and pale ones visible on white.
    float rim = (1.0 - smoothstep(0.7, 1.7, inside)) * smoothstep(3.0, 6.0, diameter);
    gl_FragColor = vec4(colour.rgb * (1.0 - 0.3 * rim), colour.a * clamp(inside + 0.2, 0.0, 1.0));
  }`;

/** A dot's diameter in CSS pixels. The fewer a family has, the larger each is. */
export function dotSize(members: number): number {
  return Math.min(9, Math.max(2, 16 * members ** -0.19));
}

/** From back to front: outliers, then large to small, and last the highlighted group. */
export function drawingOrder(groups: Group[], focus: Group | undefined): Group[] {
  const layer = (group: Group) => (group === focus ? 2 : group.key === OUTLIERS ? 0 : 1);
  return groups.toSorted((a, b) => layer(a) - layer(b) || b.members.length - a.members.length);
}

export class Dots extends Points<BufferGeometry, ShaderMaterial> {
  /** Rows in the order that they are drawn. */
  rows = new Uint32Array();

  constructor(private readonly positions: Float32Array) {
    super(
      new BufferGeometry(),
      // Without a depth test, a rare family shows through whatever is in front of it.
      new ShaderMaterial({
        vertexShader,
        fragmentShader,
        uniforms: { scale: { value: 1 }, focalDistance: { value: 1 } },
        transparent: true,
        depthTest: false,
      }),
    );
    this.frustumCulled = false;
    this.renderOrder = 1;
  }

  paint(groups: Group[], focus: Group | undefined): void {
    const count = this.positions.length / 3;
    const tints = new Uint8Array(4 * count);
    const sizes = new Float32Array(count);
    const rows = new Uint32Array(count);
    let drawn = 0;
    for (const group of drawingOrder(groups, focus)) {
      const faded = focus && group !== focus;
      const stray = group.key === OUTLIERS && group !== focus;
      const tint = faded ? [...channels(GREY), 45] : [...channels(group.colour), 230];
      // Outliers are few, but should not draw the eye as a rare family does.
      const size =
        stray && !faded
          ? Math.max(3.5, dotSize(count))
          : dotSize(faded ? count : group.members.length);
      for (const row of group.members) {
        tints.set(tint, 4 * row);
        sizes[row] = size;
        rows[drawn++] = row;
      }
    }
    this.rows = rows.subarray(0, drawn);
    this.geometry.dispose();
    this.geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(this.positions, 3))
      .setAttribute("tint", new BufferAttribute(tints, 4, true))
      .setAttribute("size", new BufferAttribute(sizes, 1))
      .setIndex(new BufferAttribute(this.rows, 1));
  }
}
