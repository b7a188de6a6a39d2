/** The axes of plots that are drawn on a canvas. */

import { scaleLinear } from "d3-scale";
import type { Range } from "../selection/table";
import { font, type Ink } from "./ink";

export type Context = CanvasRenderingContext2D;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Draws into a box of CSS pixels, on the page or in a figure. */
export type Draw = (context: Context, box: Box, ink: Ink) => void;

export interface Tick {
  text: string;
  /** From 0 at the left or bottom, to 1. */
  at: number;
}

export interface Axis {
  ticks: Tick[];
  title?: string;
}

const number = (value: number) => String(+value.toPrecision(6)).replace("-", "−");

export function logPlace(value: number, [low, high]: readonly number[]): number {
  return Math.log(value / low) / Math.log(high / low);
}

export function linearTicks(range: Range, count: number): Tick[] {
  const scale = scaleLinear(range, [0, 1]);
  return scale.ticks(count).map((value) => ({ text: number(value), at: scale(value) }));
}

/** Powers of ten, with values between them where there is room. */
export function logTicks(range: Range, most: number): Tick[] {
  const [first, last] = range.map((end) => Math.floor(Math.log10(end)));
  const decades = Array.from({ length: last - first + 1 || 0 }, (_, at) => 10 ** (first + at));
  const choices = [[1, 2, 5], [1, 3], [1]].map((steps) =>
    decades
      .flatMap((decade) => steps.map((step) => step * decade))
      .filter((value) => value >= range[0] && value <= range[1]),
  );
  const every = Math.ceil(choices[2].length / most);
  const values =
    choices[0].length < 2
      ? scaleLinear(range, [0, 1]).ticks(3)
      : (choices.find(({ length }) => length <= most) ??
        choices[2].filter((_, at) => !(at % every)));
  return values.map((value) => ({ text: number(value), at: logPlace(value, range) }));
}

/** Powers of two, as on Gravity Spy's scans, or the ends of a band too narrow to have two. */
export function octaveTicks(axis: readonly number[]): Tick[] {
  const [low, high] = axis;
  const octaves = [];
  for (let value = 2 ** Math.ceil(Math.log2(low)); value <= high; value *= 2) octaves.push(value);
  const values = octaves.length < 2 ? axis : octaves;
  return values.map((value) => ({ text: String(Math.round(value)), at: logPlace(value, axis) }));
}

/** Return what is left of a box for the data, once its axes have their room. */
export function inset({ x, y, width, height }: Box, { rem }: Ink): Box {
  const [left, right, top, bottom] = [3.5, 1, 0.375, 2.375].map((rems) => Math.round(rems * rem));
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}

export function drawAxes(context: Context, frame: Box, ink: Ink, across: Axis, up: Axis): void {
  const { x, y, width, height } = frame;
  const bottom = y + height;
  context.save();
  context.font = font(ink);
  context.fillStyle = ink.edge;
  context.fillRect(x - 1, y, 1, height);
  context.fillRect(x - 1, bottom, width + 1, 1);
  context.fillStyle = ink.muted;
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (const { text, at } of up.ticks) {
    context.fillRect(x - 4, Math.round(bottom - at * height), 3, 1);
    context.fillText(text, x - 7, bottom - at * height + 1);
  }
  context.textAlign = "center";
  for (const { text, at } of across.ticks) {
    context.fillRect(Math.round(x + at * width) - 1, bottom + 1, 1, 3);
    context.fillText(text, x + at * width, bottom + 0.8125 * ink.rem);
  }
  context.fillText(across.title ?? "", x + width / 2, bottom + 1.8125 * ink.rem);
  context.translate(x - 2.875 * ink.rem, y + height / 2);
  context.rotate(-Math.PI / 2);
  context.fillText(up.title ?? "", 0, 0);
  context.restore();
}

export function clip(context: Context, { x, y, width, height }: Box, draw: () => void): void {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  draw();
  context.restore();
}
