/** The cloud. It knows nothing of React, and draws only when something has changed. */

import type { Vector3 } from "three";
import type { Box, Context } from "../plot/axes";
import type { Ink } from "../plot/ink";
import { pick } from "../plot/raster";
import { OrbitCamera } from "./camera";
import { clearestDirection } from "./framing";
import { listen } from "./gestures";
import { Labels } from "./labels";
import { bestPainter, cpuPainter } from "./painters";
import type { Scene } from "./scene";
import { packPose, unpackPose, View, type Pixel } from "./view";

/** How long the camera must be still before every dot is drawn and its place is reported. */
const REST_MS = 120;

export interface Hover {
  row: number;
  /** Where the point is, as shares of the canvas's width and height. */
  at: Pixel;
}

export interface CloudEvents {
  onHover: (hover: Hover | undefined) => void;
  onClick: (row: number, event: MouseEvent) => void;
  onLabel: (key: number, event: MouseEvent) => void;
  onLasso: (view: View, outline: Pixel[], event: MouseEvent) => void;
  onCamera: (camera: string) => void;
}

export interface Settings {
  scene: Scene;
  ink: Ink;
  flat: boolean;
  lassoTool: boolean;
  picked: number[];
}

export class CloudRenderer {
  private readonly canvas = document.createElement("canvas");
  private readonly painter = bestPainter(() => this.invalidate());
  // The hint keeps the canvas in memory, where the CPU's pixels are, and off an emulated GPU.
  private readonly context = this.canvas.getContext("2d", {
    alpha: false,
    willReadFrequently: this.painter === cpuPainter,
  })!;
  private readonly ring = document.createElement("div");
  private readonly observer = new ResizeObserver(() => this.resize());
  private readonly camera: OrbitCamera;
  private readonly labels: Labels;
  private readonly unlisten: () => void;

  private settings?: Settings;
  private inspected?: number;
  private hovered?: number;
  /** Of the dots as last drawn, once the mouse has asked. */
  private pixels?: Float32Array;
  /** What the first view shows, until the camera is moved. It is framed again on a resize. */
  private opening?: Vector3[];
  private reported?: string;
  private arrived = false;
  private resting = 0;
  private request = 0;

  constructor(
    private readonly holder: HTMLElement,
    private readonly events: CloudEvents,
  ) {
    const { canvas } = this;
    this.labels = new Labels(events.onLabel);
    this.ring.className = "ring selected";
    this.ring.hidden = true;
    holder.append(canvas, this.labels.element, this.ring);
    this.camera = new OrbitCamera(canvas, () => this.moved());
    this.camera.setAspect(holder.clientWidth / holder.clientHeight || 1);
    this.unlisten = listen(holder, canvas, {
      isLassoTool: () => !!this.settings?.lassoTool,
      onHover: (at) => this.hover(at && this.rowAt(at)),
      onClick: (at, event) => {
        const row = this.rowAt(at);
        if (row !== undefined) events.onClick(row, event);
      },
      onLasso: (outline, event) => {
        this.report();
        events.onLasso(this.view(), outline, event);
      },
    });
    canvas.tabIndex = 0;
    canvas.role = "application";
    canvas.ariaLabel =
      "Cloud of glitches. Shift and the arrows turn it, plus and minus zoom, Home resets.";
    canvas.addEventListener("keydown", (event) => this.press(event));
    this.observer.observe(holder);
  }

  get packedCamera(): string {
    return packPose(this.camera.pose);
  }

  show(settings: Settings): void {
    const { scene, flat } = settings;
    if (scene !== this.settings?.scene) {
      this.painter.forget?.();
      this.labels.show(scene.labelled);
      this.camera.setScale(scene.radius);
      this.hover(undefined);
    }
    this.settings = settings;
    this.camera.flat = flat;
    this.invalidate();
  }

  inspect(row: number | undefined): void {
    this.inspected = row;
    this.placeRing();
  }

  /** Go to the camera of a link or, with none, to the selection or the whole cloud. */
  visit(camera: string | undefined, toSelection: boolean): void {
    const [pose, first] = [unpackPose(camera), !this.arrived];
    this.arrived = true;
    if (pose && camera === this.reported) return;
    if (pose) this.jump(() => this.camera.moveTo(pose, false));
    else if (!first) this.frame(this.subject(toSelection), this.camera.direction, true);
    else {
      const points = this.subject(toSelection);
      this.jump(() => this.frame(points, this.clearest(), false));
      this.opening = points;
    }
    this.reported = pose && camera;
  }

  flyToSelection(): void {
    this.frame(this.subject(true), this.camera.direction, true);
  }

  resetView(): void {
    this.frame(this.subject(false), this.clearest(), true);
  }

  drawFigure(context: Context, { x, y, width, height }: Box, ink: Ink): void {
    const view = new View(this.camera.pose, this.camera.flat, width, height);
    context.save();
    context.translate(x, y);
    cpuPainter.paint(context, this.settings!.scene.dots, view, this.dotScale(view), ink.canvas);
    this.labels.draw(context, view, ink);
    context.restore();
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    clearTimeout(this.resting);
    this.unlisten();
    this.observer.disconnect();
    this.camera.dispose();
    this.painter.dispose?.();
    this.holder.replaceChildren();
  }

  private subject(selection: boolean): Vector3[] {
    const { scene } = this.settings!;
    const points = selection ? scene.selected() : [];
    return points.length ? points : scene.everything();
  }

  private clearest(): Vector3 {
    const { cores } = this.settings!.scene;
    return cores.length ? clearestDirection(cores, this.camera.slope) : this.camera.direction;
  }

  private frame(points: Vector3[], direction: Vector3, animate: boolean): void {
    if (!points.length) return;
    // Stopping short of a tight cluster keeps some of its surroundings in view.
    const least = this.settings!.scene.radius;
    this.camera.moveTo(this.camera.framing(points, direction, least), animate);
  }

  /** Make a move that is not the analyst's, and so is not reported. */
  private jump(move: () => void): void {
    move();
    clearTimeout(this.resting);
    this.resting = 0;
  }

  private moved(): void {
    this.opening = undefined;
    this.invalidate();
    clearTimeout(this.resting);
    const rest = () => {
      const busy = this.camera.held || this.camera.flying;
      this.resting = busy ? window.setTimeout(rest, REST_MS) : 0;
      if (busy) return;
      this.report();
      if (this.settings!.scene.dots.rows.length > this.painter.budget) this.invalidate();
    };
    this.resting = window.setTimeout(rest, REST_MS);
  }

  private report(): void {
    this.opening = undefined;
    this.events.onCamera((this.reported = this.packedCamera));
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.holder;
    if (!width || !height) return;
    const ratio = Math.min(devicePixelRatio, 2);
    this.canvas.width = Math.round(width * ratio);
    this.canvas.height = Math.round(height * ratio);
    this.context.scale(ratio, ratio);
    this.camera.setAspect(width / height);
    const { opening } = this;
    if (opening) this.jump(() => this.frame(opening, this.camera.direction, false));
    this.opening = opening;
    this.draw(); // at once: resizing has cleared the canvas
  }

  private invalidate(): void {
    this.pixels = undefined;
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.camera.advance();
      this.draw();
    });
  }

  private draw(): void {
    if (!this.settings) return;
    if (!this.camera.flying) {
      cancelAnimationFrame(this.request); // this frame answers it
      this.request = 0;
    }
    const { scene, ink, flat, picked } = this.settings;
    const { context, painter } = this;
    const view = this.view();
    const dots = this.resting ? scene.moving(painter.budget) : scene.dots;
    painter.paint(context, dots, view, this.dotScale(view), ink.canvas);
    if (!flat) scene.drawFloor(context, view, ink);
    context.save();
    context.beginPath();
    for (const { x, y } of view.pixels(scene.positionsOf(picked))) context.rect(x - 4, y - 4, 8, 8);
    Object.assign(context, { strokeStyle: ink.text, lineWidth: 1.25 }).stroke();
    context.restore();
    this.labels.place(view);
    this.placeRing();
  }

  private dotScale({ height, pose }: View): number {
    const closeness = (3 * this.settings!.scene.radius) / pose.eye.distanceTo(pose.target);
    return Math.max(1, Math.sqrt(height / 700)) * Math.min(1.5, Math.max(1, closeness ** 0.3));
  }

  private view(): View {
    const { clientWidth: width, clientHeight: height } = this.holder;
    return new View(this.camera.pose, this.camera.flat, width, height);
  }

  private pixelOf(row: number | undefined): Pixel | undefined {
    if (row === undefined || !this.settings) return undefined;
    return this.view()
      .pixels(this.settings.scene.positionsOf([row]))
      .at(0);
  }

  private placeRing(): void {
    const pixel = this.pixelOf(this.inspected);
    this.ring.hidden = !pixel;
    if (pixel) Object.assign(this.ring.style, { left: `${pixel.x}px`, top: `${pixel.y}px` });
  }

  private rowAt({ x, y }: Pixel): number | undefined {
    const { rows, positions } = this.settings!.scene.dots;
    return rows[pick((this.pixels ??= this.view().project(positions)), x, y) ?? -1];
  }

  private hover(row: number | undefined): void {
    if (row === this.hovered) return;
    this.hovered = row;
    const pixel = this.pixelOf(row);
    const { clientWidth: width, clientHeight: height } = this.holder;
    this.canvas.classList.toggle("pointing", pixel !== undefined);
    this.events.onHover(pixel && { row: row!, at: { x: pixel.x / width, y: pixel.y / height } });
  }

  private press(event: KeyboardEvent): void {
    // With a glitch open, the plain arrows step through the selection.
    const steps = this.inspected !== undefined && event.key.startsWith("Arrow") && !event.shiftKey;
    if (event.ctrlKey || event.metaKey || event.altKey || steps) return;
    if (event.key === "Home") this.resetView();
    else if (!this.camera.press(event.key)) return;
    event.preventDefault();
    this.hover(undefined);
  }
}
