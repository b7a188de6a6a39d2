/** The 3D cloud. It knows nothing of React, and draws only when something has changed. */

import { Box3, PolarGridHelper, Scene, Sphere, Vector3, WebGLRenderer } from "three";
import { OUTLIERS, type Group } from "../clusters/groups";
import { GREY } from "../clusters/palette";
import { OrbitCamera } from "./camera";
import { Dots, drawingOrder } from "./dots";
import { clearestDirection, coreOf } from "./framing";
import { Labels, type Labelled } from "./labels";
import { Projection, type Pixel } from "./picking";

/** A press that moves farther than this many pixels is a drag, not a click. */
const DRAG = 4;

export interface Hover {
  row: number;
  /** Where the point is, as shares of the canvas's width and height. */
  at: Pixel;
}

export interface CloudEvents {
  onHover: (hover: Hover | undefined) => void;
  onPick: (row: number) => void;
  onLabel: (key: number) => void;
}

export function hasWebGL(): boolean {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

export class CloudRenderer {
  // The dots smooth their own edges, and multisampling is slow without a GPU.
  private readonly gl = new WebGLRenderer({ alpha: true, antialias: false });
  private readonly canvas = this.gl.domElement;
  private readonly camera = new OrbitCamera(this.canvas, () => this.invalidate());
  private readonly floor = new PolarGridHelper(1, 12, 4, 96, GREY, GREY);
  private readonly ring = document.createElement("div");
  private readonly observer = new ResizeObserver(() => this.resize());
  private readonly scene = new Scene();
  private readonly dots: Dots;
  private readonly labels: Labels;

  private clusters: Labelled[] = [];
  private focus?: Group;
  private selected?: number;
  private hovered?: number;
  private pressed?: Pixel;
  private radius = 0;
  private request = 0;

  constructor(
    private readonly holder: HTMLElement,
    private readonly positions: Float32Array,
    private readonly events: CloudEvents,
  ) {
    this.dots = new Dots(positions);
    this.labels = new Labels(events.onLabel);
    Object.assign(this.floor.material, { transparent: true, opacity: 0.11 });
    this.scene.add(this.floor, this.dots);
    this.ring.className = "cloud-ring selected";
    holder.append(this.canvas, this.labels.element, this.ring);
    this.camera.setAspect(holder.clientWidth / holder.clientHeight || 1);
    this.listen();
    this.observer.observe(holder);
  }

  /** Colour the points. A newly highlighted group is flown to. */
  show(groups: Group[], focus: Group | undefined): void {
    const refocused = focus?.key !== this.focus?.key;
    const clusters = groups.filter((group) => group.key !== OUTLIERS);
    this.focus = focus;
    this.clusters = drawingOrder(clusters.length ? clusters : groups, focus)
      .reverse()
      .map((group) => ({ group, core: coreOf(this.positions, group.members) }));
    this.dots.paint(groups, focus);
    this.labels.show(this.clusters, focus);
    if (!this.radius) this.arrange();
    else if (refocused) this.frame(this.camera.direction, true);
    this.invalidate();
  }

  select(row: number | undefined): void {
    this.selected = row;
    this.invalidate();
  }

  resetView(animate = true): void {
    const cores = this.clusters.map(({ core }) => core);
    this.frame(clearestDirection(cores, this.camera.slope), animate);
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    this.observer.disconnect();
    this.camera.dispose();
    this.gl.dispose();
    this.gl.forceContextLoss(); // frees every buffer, and browsers allow only a few contexts
    this.holder.replaceChildren();
  }

  private everything(): Vector3[] {
    return this.clusters.flatMap(({ core }) => core.points);
  }

  private arrange(): void {
    const points = this.everything();
    if (!points.length) return;
    const box = new Box3().setFromPoints(points);
    const { center, radius } = new Sphere().setFromPoints(points);
    this.radius = radius || 1;
    this.floor.position.set(center.x, box.min.y - 0.05 * radius, center.z);
    this.floor.scale.setScalar(this.radius);
    this.camera.setScale(this.radius);
    this.resetView(false);
  }

  private frame(direction: Vector3, animate: boolean): void {
    const points = this.focus
      ? coreOf(this.positions, this.focus.members).points
      : this.everything();
    // Stopping short of a tight cluster keeps some of its surroundings in view.
    if (points.length) this.camera.frame(points, direction, 1.5 * this.radius, animate);
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.holder;
    if (!width || !height) return;
    this.gl.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.setAspect(width / height);
    if (!this.camera.moved) this.frame(this.camera.direction, false);
    this.draw(); // at once: resizing has cleared the canvas
  }

  private invalidate(): void {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.camera.advance();
      this.draw();
    });
  }

  private draw(): void {
    const projection = this.projection();
    const { scale, focalDistance } = this.dots.material.uniforms;
    const room = Math.max(1, Math.sqrt(projection.height / 800));
    const closeness = Math.min(1.5, Math.max(1, ((3 * this.radius) / this.camera.distance) ** 0.3));
    scale.value = this.gl.getPixelRatio() * room * closeness;
    focalDistance.value = this.camera.distance;
    this.gl.render(this.scene, this.camera.lens);
    this.labels.place(projection);
    const pixel = this.pixelOf(this.selected, projection);
    this.ring.hidden = !pixel;
    if (pixel) Object.assign(this.ring.style, { left: `${pixel.x}px`, top: `${pixel.y}px` });
  }

  private projection(): Projection {
    return new Projection(this.camera.lens, this.holder.clientWidth, this.holder.clientHeight);
  }

  private pixelOf(row: number | undefined, projection: Projection): Pixel | undefined {
    if (row === undefined) return undefined;
    return projection.pixel(new Vector3().fromArray(this.positions, 3 * row));
  }

  private rowAt({ offsetX: x, offsetY: y }: MouseEvent): number | undefined {
    return this.projection().pick(this.positions, this.dots.rows, { x, y });
  }

  private hover(row: number | undefined): void {
    if (row === this.hovered) return;
    this.hovered = row;
    const projection = this.projection();
    const pixel = this.pixelOf(row, projection);
    this.canvas.classList.toggle("pointing", pixel !== undefined);
    this.events.onHover(
      pixel && { row: row!, at: { x: pixel.x / projection.width, y: pixel.y / projection.height } },
    );
  }

  private listen(): void {
    const { canvas } = this;
    canvas.tabIndex = 0;
    canvas.role = "application";
    canvas.ariaLabel = "Cloud of glitches. Arrow keys orbit, plus and minus zoom, Home resets.";
    canvas.addEventListener("webglcontextrestored", () => this.invalidate());
    canvas.addEventListener("pointerdown", ({ x, y }) => (this.pressed = { x, y }));
    canvas.addEventListener("pointerleave", () => this.hover(undefined));
    canvas.addEventListener("wheel", () => this.hover(undefined), { passive: true });
    canvas.addEventListener("pointermove", (event) =>
      this.hover(event.buttons ? undefined : this.rowAt(event)),
    );
    canvas.addEventListener("click", (event) => {
      const { x, y } = this.pressed ?? event;
      const row = Math.hypot(event.x - x, event.y - y) <= DRAG ? this.rowAt(event) : undefined;
      if (row !== undefined) this.events.onPick(row);
    });
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Home") this.resetView();
      else if (!this.camera.press(event.key)) return;
      event.preventDefault();
      this.hover(undefined);
    });
  }
}
