/** Two ways to put the cloud's dots on a canvas: with the GPU, or without. */

import {
  BufferAttribute,
  BufferGeometry,
  Camera,
  Matrix4,
  Points,
  ShaderMaterial,
  Vector2,
  WebGLRenderer,
} from "three";
import type { Context } from "../plot/axes";
import type { Dots } from "../plot/dots";
import { drawDots } from "../plot/raster";
import type { View } from "./view";

export interface PlacedDots extends Dots {
  positions: Float32Array;
}

export interface Painter {
  /** How many dots it can draw in each frame of a drag. */
  budget: number;
  paint(context: Context, dots: PlacedDots, view: View, scale: number, background: string): void;
  /** Let go of the dots that it has been given so far. */
  forget?(): void;
  dispose?(): void;
}

export const cpuPainter: Painter = {
  budget: 80_000,
  paint(context, dots, view, scale, background) {
    const box = { x: 0, y: 0, width: view.width, height: view.height };
    drawDots(context, box, background, view.project(dots.positions), dots, scale);
  },
};

/** WebGL that is emulated in software is some ten times slower than `cpuPainter`. */
export function bestPainter(onRestored: () => void): Painter {
  const options = { antialias: false, depth: false, failIfMajorPerformanceCaveat: true };
  const gl = document
    .createElement("canvas")
    .getContext("webgl2", options) as WebGL2RenderingContext | null;
  if (!gl) return cpuPainter;
  const about = gl.getExtension("WEBGL_debug_renderer_info");
  const name = String(gl.getParameter(about?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  if (!/swiftshader|llvmpipe|software|basic render/i.test(name))
    return new GpuPainter(gl, onRestored);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return cpuPainter;
}

const vertexShader = /* glsl */ `
  uniform mat4 toPixels;
  uniform vec2 screen;
  uniform float scale;
  attribute vec4 tint;
  attribute float size;
  varying vec4 colour;
  varying float diameter;

  void main() {
    vec4 at = toPixels * vec4(position, 1.0);
    colour = tint;
    diameter = size / 4.0 * scale;
    gl_PointSize = diameter + 1.0;
    gl_Position = vec4(2.0 * at.x / screen.x - at.w, at.w - 2.0 * at.y / screen.y, 0.0, at.w);
    if (isnan(position.x)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  }`;

// The same dot as `stamp` in plot/raster.ts.
const fragmentShader = /* glsl */ `
  varying vec4 colour;
  varying float diameter;

  void main() {
    float inside = diameter / 2.0 - length(gl_PointCoord - 0.5) * (diameter + 1.0);
    float rim = clamp(1.7 - inside, 0.0, 1.0) * clamp((diameter - 3.0) / 3.0, 0.0, 1.0);
    gl_FragColor = vec4(colour.rgb * (1.0 - 0.3 * rim), colour.a * clamp(inside + 0.45, 0.0, 1.0));
  }`;

class GpuPainter implements Painter {
  readonly budget = 500_000;
  private readonly gl: WebGLRenderer;
  private readonly uploaded = new Map<PlacedDots, Points>();
  private readonly uniforms = {
    toPixels: { value: new Matrix4() },
    screen: { value: new Vector2() },
    scale: { value: 1 },
  };
  // Without a depth test, a rare family shows through whatever is in front of it.
  private readonly material = new ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms: this.uniforms,
    transparent: true,
    depthTest: false,
  });

  constructor(context: WebGL2RenderingContext, onRestored: () => void) {
    this.gl = new WebGLRenderer({ canvas: context.canvas, context, alpha: true });
    this.gl.sortObjects = false;
    this.gl.domElement.addEventListener("webglcontextrestored", onRestored);
  }

  paint(context: Context, dots: PlacedDots, view: View, scale: number, background: string): void {
    const { width, height } = view;
    const ratio = context.getTransform().a;
    if (
      !this.uniforms.screen.value.equals(new Vector2(width, height)) ||
      this.gl.getPixelRatio() !== ratio
    ) {
      this.gl.setDrawingBufferSize(width, height, ratio);
    }
    this.uniforms.toPixels.value = view.matrix;
    this.uniforms.screen.value.set(width, height);
    this.uniforms.scale.value = scale * ratio;
    this.gl.render(this.upload(dots), new Camera());
    context.fillStyle = background;
    context.fillRect(0, 0, width, height);
    context.drawImage(this.gl.domElement, 0, 0, width, height);
  }

  forget(): void {
    this.uploaded.forEach((points) => points.geometry.dispose());
    this.uploaded.clear();
  }

  dispose(): void {
    this.gl.dispose();
    this.gl.forceContextLoss(); // frees every buffer, and browsers allow only a few contexts
  }

  private upload(dots: PlacedDots): Points {
    if (!this.uploaded.has(dots)) {
      const geometry = new BufferGeometry()
        .setAttribute("position", new BufferAttribute(dots.positions, 3))
        .setAttribute("tint", new BufferAttribute(new Uint8Array(dots.tints.buffer), 4, true))
        .setAttribute("size", new BufferAttribute(dots.sizes, 1));
      const points = new Points(geometry, this.material);
      points.frustumCulled = false;
      this.uploaded.set(dots, points);
    }
    return this.uploaded.get(dots)!;
  }
}
