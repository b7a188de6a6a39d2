/** The names of groups, as HTML that floats beside them in the cloud, or as text in a figure. */

import { spread, type Group } from "../clusters/groups";
import type { Box, Context } from "../plot/axes";
import { font, type Ink } from "../plot/ink";
import type { Core } from "./framing";
import type { Pixel, View } from "./view";

const GAP = 7;

export interface Labelled {
  group: Group;
  core: Core;
  /** None of its members is selected. */
  faded: boolean;
}

export class Labels {
  readonly element = document.createElement("div");
  private labelled: Labelled[] = [];
  private tags: HTMLElement[] = [];

  constructor(private readonly onClick: (key: number, event: MouseEvent) => void) {
    this.element.className = "cloud-labels";
    this.element.ariaHidden = "true"; // the lists say and do the same
  }

  /** Where labels would collide, those earlier in `labelled` win. */
  show(labelled: Labelled[]): void {
    this.labelled = labelled;
    this.tags = labelled.map(({ group, faded }) => {
      const tag = document.createElement("span");
      tag.className = faded ? "clipped faded" : "clipped";
      tag.textContent = group.label;
      tag.style.setProperty("--colour", group.colour);
      tag.onclick = (event) => this.onClick(group.key, event);
      return tag;
    });
    this.element.replaceChildren(...this.tags);
  }

  place(view: View): void {
    // Read every size before moving anything, so that the browser lays out once.
    const sizes = this.tags.map((tag) => ({ width: tag.offsetWidth, height: tag.offsetHeight }));
    layOut(this.labelled, sizes, view).forEach((box, at) => {
      const { style } = this.tags[at];
      style.visibility = box ? "" : "hidden";
      if (box) style.translate = `${Math.round(box.x)}px ${Math.round(box.y)}px`;
    });
  }

  draw(context: Context, view: View, ink: Ink): void {
    const shown = this.labelled.filter(({ faded }) => !faded);
    context.font = font(ink, 0.75, 600);
    Object.assign(context, {
      fillStyle: ink.text,
      strokeStyle: ink.canvas,
      lineWidth: 5,
      lineJoin: "round",
    });
    const sizes = shown.map(({ group }) => ({
      width: context.measureText(group.label).width,
      height: 14,
    }));
    layOut(shown, sizes, view).forEach((box, at) => {
      if (!box) return;
      const text = [shown[at].group.label, box.x, box.y + box.height / 2] as const;
      context.strokeText(...text);
      context.fillText(...text);
    });
  }
}

function layOut(labelled: Labelled[], sizes: Omit<Box, "x" | "y">[], view: View) {
  const taken: Box[] = [];
  const isFree = (box: Box) =>
    box.x >= 0 &&
    box.y >= 0 &&
    box.x + box.width <= view.width &&
    box.y + box.height <= view.height &&
    !taken.some((other) => overlap(box, other));
  const pixels = labelled.map(({ core }) => view.pixels(core.positions));
  const dots = pixels.map((own) => spread(own, Math.ceil(500 / labelled.length)));
  return labelled.map(({ core }, at): Box | undefined => {
    // A label among another cluster's dots would be taken for that cluster's.
    const others = dots.filter((_, index) => index !== at).flat();
    const [centre] = view.pixels(Float32Array.from(core.centre));
    const best = spots(pixels[at], centre, sizes[at])
      .filter(isFree)
      .map((box) => ({ box, clutter: others.filter((dot) => isBeside(box, dot)).length }))
      .sort((a, b) => a.clutter - b.clutter)
      .at(0)?.box;
    if (best) taken.push(best);
    return best;
  });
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
  const steps = Float32Array.from(values, (value) => sign * (value - start)).sort();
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
