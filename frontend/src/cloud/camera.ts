/** The camera of the cloud, which the mouse and keys move and which can fly to a cluster. */

import { MathUtils, PerspectiveCamera, Spherical, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { fit, type Pose, type Slope } from "./framing";

const FLIGHT_MS = 500;
const TURN = 0.12;
// Room around the framed points, for labels and the controls that float over the canvas.
const MARGIN = { x: 1.2, y: 1.35 };

export class OrbitCamera {
  readonly lens = new PerspectiveCamera(30);
  /** True once the analyst has moved the camera from where it was last put. */
  moved = false;
  private readonly controls: OrbitControls;
  private flight?: { from: Pose; to: Pose; start: number };

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onChange: () => void,
  ) {
    this.controls = new OrbitControls(this.lens, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => this.takeOver());
  }

  get distance(): number {
    return this.controls.getDistance();
  }

  get direction(): Vector3 {
    return this.lens.position.clone().sub(this.controls.target).normalize();
  }

  get slope(): Slope {
    const tangent = Math.tan(MathUtils.degToRad(this.lens.fov / 2));
    return { x: (tangent * this.lens.aspect) / MARGIN.x, y: tangent / MARGIN.y };
  }

  /** Fit the limits of zoom and depth to a cloud of this radius. */
  setScale(radius: number): void {
    Object.assign(this.controls, { minDistance: radius / 50, maxDistance: radius * 20 });
    Object.assign(this.lens, { near: radius / 500, far: radius * 100 });
  }

  setAspect(aspect: number): void {
    this.lens.aspect = aspect;
    this.lens.updateProjectionMatrix();
  }

  /** Bring the points into view from a direction, no closer than `least`. */
  frame(points: Vector3[], direction: Vector3, least: number, animate: boolean): void {
    const to = fit(points, direction, this.slope);
    to.eye.sub(to.target).clampLength(least, Infinity).add(to.target);
    const from = { eye: this.lens.position.clone(), target: this.controls.target.clone() };
    const calm = !animate || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.flight = { from, to, start: calm ? -Infinity : performance.now() };
    this.moved = false;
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
    this.onChange();
  }

  /** Orbit with the arrows and zoom with + and -. Return whether the key was one of those. */
  press(key: string): boolean {
    const { position } = this.lens;
    const orbit = new Spherical().setFromVector3(position.clone().sub(this.controls.target));
    if (key === "ArrowLeft") orbit.theta += TURN;
    else if (key === "ArrowRight") orbit.theta -= TURN;
    else if (key === "ArrowUp") orbit.phi += TURN;
    else if (key === "ArrowDown") orbit.phi -= TURN;
    else if (key === "+" || key === "=") orbit.radius /= 1.2;
    else if (key === "-") orbit.radius *= 1.2;
    else return false;
    this.takeOver();
    position.setFromSpherical(orbit.makeSafe()).add(this.controls.target);
    this.controls.update();
    return true;
  }

  dispose(): void {
    this.controls.dispose();
  }

  private takeOver(): void {
    this.flight = undefined;
    this.moved = true;
  }
}
