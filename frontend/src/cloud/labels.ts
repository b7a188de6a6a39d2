/** The names of clusters, as HTML that floats beside them in the scene. */

import { spread, type Group } from "../clusters/groups";
import type { Core } from "./framing";
import type { Pixel, Projection } from "./picking";

const GAP = 7;

interface Box extends Pixel {
  width: number;
  height: number;
}

export interface Labelled {
  group: Group;
  core: Core;
}

export class Labels {
  readonly element = document.createElement("div");
  private tags: { tag: HTMLElement; core: Core }[] = [];

  constructor(private readonly onClick: (key: number) => void) {
    this.element.className = "cloud-labels";
    this.element.ariaHidden = "true"; // the cluster list says and does the same
  }

  /** Where labels would collide, those earlier in `labelled` win. */
  show(labelled: Labelled[], focus: Group | undefined): void {
    this.tags = labelled.map(({ group, core }) => {
      const tag = document.createElement("span");
      tag.className = "clipped";
      tag.textContent = group.label;
      tag.classList.toggle("faded", focus !== undefined && group !== focus);
      tag.style.setProperty("--colour", group.colour);
      tag.onclick = () => this.onClick(group.key);
      return { tag, core };
    });
    this.element.replaceChildren(...this.tags.map(({ tag }) => tag));
  }

  place(projection: Projection): void {
    // Read every size before moving anything, so that the browser lays out once.
    const sizes = this.tags.map(({ tag }) => ({
      width: tag.offsetWidth,
      height: tag.offsetHeight,
    }));
    const taken: Box[] = [];
    const isFree = (box: Box) =>
      box.x >= 0 &&
      box.y >= 0 &&
      box.x + box.width <= projection.width &&
      box.y + box.height <= projection.height &&
      !taken.some((other) => overlap(box, other));
    const pixels = this.tags.map(({ core }) =>
      core.points.flatMap((point) => projection.pixel(point) ?? []),
    );
    const dots = pixels.map((own) => spread(own, 60));
    this.tags.forEach(({ tag, core }, at) => {
      // A label among another cluster's dots would be taken for that cluster's.
      const others = dots.filter((_, index) => index !== at).flat();
      const [best] = spots(pixels[at], projection.pixel(core.centre), sizes[at])
        .filter(isFree)
        .map((box) => ({ box, clutter: others.filter((dot) => isBeside(box, dot)).length }))
        .sort((a, b) => a.clutter - b.clutter);
      const box = best?.box;
      tag.style.visibility = box ? "" : "hidden";
      if (!box) return;
      taken.push(box);
      tag.style.translate = `${Math.round(box.x)}px ${Math.round(box.y)}px`;
    });
  }
}

/** Return the places for a label: above its cluster, below it, and to each side. */
function spots(pixels: Pixel[], centre: Pixel | undefined, size: Omit<Box, "x" | "y">): Box[] {
  if (!pixels.length) return [];
  // A cluster in two pieces has its centre in neither, so go by the real point nearest to it.
  const from = centre ?? pixels[0];
  const away = (pixel: Pixel) => Math.hypot(pixel.x - from.x, pixel.y - from.y);
  const { x, y } = pixels.reduce((best, pixel) => (away(pixel) < away(best) ? pixel : best));
  const { width, height } = size;
  const column = pixels.filter((pixel) => Math.abs(pixel.x - x) < 20).map((pixel) => pixel.y);
  const row = pixels.filter((pixel) => Math.abs(pixel.y - y) < 20).map((pixel) => pixel.x);
  return [
    { x: x - width / 2, y: edge(column, y, -1) - GAP - height },
    { x: x - width / 2, y: edge(column, y, 1) + GAP },
    { x: edge(row, x, 1) + GAP, y: y - height / 2 },
    { x: edge(row, x, -1) - GAP - width, y: y - height / 2 },
  ].map((corner) => ({ ...corner, ...size }));
}

/** Walk from `start` through the values, one way, as far as the first gap that a label fits in. */
function edge(values: number[], start: number, sign: 1 | -1): number {
  const steps = values.map((value) => sign * (value - start)).sort((a, b) => a - b);
  return (
    start +
    sign *
      steps.reduce((reached, step) => (step > reached && step - reached < 30 ? step : reached), 0)
  );
}

function isBeside(box: Box, { x, y }: Pixel): boolean {
  return overlap(box, { x: x - 2 * GAP, y: y - 2 * GAP, width: 4 * GAP, height: 4 * GAP });
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}
