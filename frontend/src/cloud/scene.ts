/** What the cloud shows, made ready to draw from any side. */

import { Box3, Sphere, Vector3 } from "three";
import { OUTLIERS, tally, type Grouping } from "../clusters/groups";
import type { Context } from "../plot/axes";
import type { Colouring } from "../plot/colouring";
import { arrange, thinned, type Dots } from "../plot/dots";
import type { Ink } from "../plot/ink";
import type { Selection } from "../selection/filter";
import { perColumn } from "../selection/table";
import { coreOf, type Core } from "./framing";
import type { Labelled } from "./labels";
import type { PlacedDots } from "./painters";
import type { View } from "./view";

const MOST_LABELS = 60;

/** A filter makes a new scene, in which the groups have the same cores. */
const coresAt = perColumn((positions: Float32Array) =>
  perColumn((members: Uint32Array) => coreOf(positions, members)),
);

export class Scene {
  readonly dots: PlacedDots;
  readonly labelled: Labelled[];
  /** Those of the run's own clusters, whatever the colours. */
  readonly cores: Core[];
  readonly radius: number;
  private readonly floor: Vector3;
  private few?: PlacedDots;

  constructor(
    readonly positions: Float32Array,
    private readonly clusters: Grouping,
    private readonly colouring: Colouring,
    readonly selection: Selection,
    dimmed: boolean,
  ) {
    this.dots = this.placed(arrange(colouring, selection, dimmed));
    const counts = tally(colouring.grouping, selection.rows);
    this.labelled = colouring.grouping.list
      .map((group, at) => ({ group, faded: !counts[at] }))
      .filter(({ group, faded }) => group.key !== OUTLIERS && (dimmed || !faded))
      .sort((a, b) => +a.faded - +b.faded || a.group.members.length - b.group.members.length)
      .slice(0, MOST_LABELS)
      .flatMap((label) => {
        const core = coresAt(positions)(label.group.members);
        return core ? { ...label, core } : [];
      });

    const groups = [...clusters.groups.values()];
    this.cores = groups
      .filter(({ key }) => key !== OUTLIERS || groups.length === 1)
      .flatMap(({ members }) => coresAt(positions)(members) ?? []);
    const points = this.everything();
    const { center, radius } = new Sphere().setFromPoints(points);
    this.radius = radius > 0 ? radius : 1;
    this.floor = center.setY(new Box3().setFromPoints(points).min.y - 0.05 * radius);
  }

  everything(): Vector3[] {
    return this.cores.flatMap((core) => core.points);
  }

  /** The bodies of what is selected of each cluster, so that a small part is not left out. */
  selected(): Vector3[] {
    const { rows, failed } = this.selection;
    const among = (members: Uint32Array) => {
      const own = new Uint32Array(members.length);
      let count = 0;
      for (let at = 0; at < members.length; at++)
        if (!failed[members[at]]) own[count++] = members[at];
      return own.subarray(0, count);
    };
    const parts = [...this.clusters.groups.values()]
      .map(({ key, members }) => ({ key, own: among(members) }))
      .filter(({ key, own }) => key !== OUTLIERS || own.length > rows.length / 10);
    return parts.flatMap(({ own }) => coreOf(this.positions, own)?.points ?? []);
  }

  /** The dots to draw while the camera moves. */
  moving(budget: number): PlacedDots {
    if (this.dots.rows.length <= budget) return this.dots;
    const groupings = [this.clusters, this.colouring.grouping];
    return (this.few ??= this.placed(thinned(this.dots, budget, groupings, this.selection)));
  }

  positionsOf(rows: ArrayLike<number>): Float32Array {
    const gathered = new Float32Array(3 * rows.length);
    for (let at = 0; at < rows.length; at++) {
      gathered[3 * at] = this.positions[3 * rows[at]];
      gathered[3 * at + 1] = this.positions[3 * rows[at] + 1];
      gathered[3 * at + 2] = this.positions[3 * rows[at] + 2];
    }
    return gathered;
  }

  /** Rings and spokes under the cloud, which tell the eye how it is turned. */
  drawFloor(context: Context, view: View, ink: Ink): void {
    const { x, y, z } = this.floor;
    const at = (share: number, turns: number) => {
      const [reach, angle] = [share * this.radius, 2 * Math.PI * turns];
      return [x + reach * Math.cos(angle), y, z + reach * Math.sin(angle)];
    };
    const steps = (count: number) => Array.from({ length: count + 1 }, (_, step) => step / count);
    const rings = steps(4)
      .slice(1)
      .map((share) => steps(72).flatMap((turns) => at(share, turns)));
    const spokes = steps(12)
      .slice(1)
      .map((turns) => steps(8).flatMap((share) => at(share, turns)));
    context.save();
    context.beginPath();
    for (const line of [...rings, ...spokes]) {
      const pixels = view.project(Float32Array.from(line));
      for (let point = 0; point < pixels.length; point += 2) {
        const joined = Number.isFinite(pixels[point - 2]);
        context[joined ? "lineTo" : "moveTo"](pixels[point], pixels[point + 1]);
      }
    }
    // Blended so that it shows on the background, and not across the dots.
    context.globalCompositeOperation = ink.dark ? "lighten" : "darken";
    Object.assign(context, { strokeStyle: ink.line, globalAlpha: 0.75 }).stroke();
    context.restore();
  }

  private placed(dots: Dots): PlacedDots {
    return { ...dots, positions: this.positionsOf(dots.rows) };
  }
}
