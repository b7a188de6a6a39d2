/** The camera of the cloud, which the mouse and keys move and which can fly to a cluster. */

import { MathUtils, MOUSE, PerspectiveCamera, Spherical, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { fit, type Slope } from "./framing";
import { FIELD_OF_VIEW, TANGENT, UP, type Pose } from "./view";

const FLIGHT_MS = 500;
const TURN = 0.12;
// Room around the framed points, for labels and the controls that float over the canvas.
const MARGIN = { x: 1.25, y: 1.45 };
const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class OrbitCamera {
  /** True while the mouse holds it. */
  held = false;
  private readonly lens = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls: OrbitControls;
  private flight?: { from: Pose; to: Pose; start: number };

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onMove: () => void,
  ) {
    this.lens.position.set(0, 0, 1);
    this.controls = new OrbitControls(this.lens, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onMove);
    this.controls.addEventListener("start", () => {
      this.flight = undefined;
      this.held = true;
    });
    this.controls.addEventListener("end", () => (this.held = false));
  }

  get pose(): Pose {
    return { eye: this.lens.position.clone(), target: this.controls.target.clone() };
  }

  get direction(): Vector3 {
    return this.lens.position.clone().sub(this.controls.target).normalize();
  }

  get slope(): Slope {
    return { x: (TANGENT * this.lens.aspect) / MARGIN.x, y: TANGENT / MARGIN.y };
  }

  get flying(): boolean {
    return this.flight !== undefined;
  }

  /** A flat view slides where the other turns. */
  get flat(): boolean {
    return !this.controls.enableRotate;
  }

  set flat(flat: boolean) {
    this.controls.enableRotate = !flat;
    this.controls.mouseButtons.LEFT = flat ? MOUSE.PAN : MOUSE.ROTATE;
    this.controls.touches.ONE = flat ? TOUCH.PAN : TOUCH.ROTATE;
  }

  /** Fit the limits of zoom to a cloud of this radius. */
  setScale(radius: number): void {
    Object.assign(this.controls, { minDistance: radius / 50, maxDistance: radius * 20 });
  }

  setAspect(aspect: number): void {
    this.lens.aspect = aspect;
    this.lens.updateProjectionMatrix();
  }

  /** Return the pose that shows the points from a direction, no closer than `least`. */
  framing(points: Vector3[], direction: Vector3, least: number): Pose {
    const depth = points.reduce((sum, point) => sum + point.dot(direction), 0) / points.length;
    const flattened = (point: Vector3) =>
      point.clone().projectOnPlane(direction).addScaledVector(direction, depth);
    const pose = fit(this.flat ? points.map(flattened) : points, direction, this.slope);
    pose.eye.sub(pose.target).clampLength(least, Infinity).add(pose.target);
    return pose;
  }

  moveTo(to: Pose, animate: boolean): void {
    const calm = !animate || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.flight = { from: this.pose, to, start: calm ? -Infinity : performance.now() };
    this.advance();
  }

  /** Move along the flight, if there is one. Each step asks for another frame. */
  advance(): void {
    if (!this.flight) return;
    const { from, to, start } = this.flight;
    const done = Math.min(1, (performance.now() - start) / FLIGHT_MS);
    const eased = MathUtils.smootherstep(done, 0, 1);
    if (done === 1) this.flight = undefined;
    this.lens.position.lerpVectors(from.eye, to.eye, eased);
    this.controls.target.lerpVectors(from.target, to.target, eased);
    this.controls.update();
    this.onMove();
  }

  /** Turn or slide with the arrows, and zoom with + and -. Return whether it was such a key. */
  press(key: string): boolean {
    const { eye, target } = this.pose;
    const orbit = new Spherical().setFromVector3(eye.sub(target));
    const [x, y] = ARROWS[key] ?? [0, 0];
    if (key === "+" || key === "=") orbit.radius /= 1.2;
    else if (key === "-") orbit.radius *= 1.2;
    else if (!ARROWS[key]) return false;
    else if (this.flat) {
      const right = UP.clone().cross(this.direction).normalize();
      const up = this.direction.cross(right);
      const step = (orbit.radius * TANGENT) / 5;
      target.addScaledVector(right, x * step).addScaledVector(up, y * step);
    } else orbit.set(orbit.radius, orbit.phi + y * TURN, orbit.theta - x * TURN);
    this.moveTo({ eye: eye.setFromSpherical(orbit.makeSafe()).add(target), target }, false);
    return true;
  }

  dispose(): void {
    this.controls.dispose();
  }
}
