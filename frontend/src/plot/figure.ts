/** A plot as a PNG for a logbook or a slide: on white, with a title, a key and where it is from. */

import type { Box, Context } from "./axes";
import type { Ramp } from "./colouring";
import { font, readInk, type Ink } from "./ink";

const MARGIN = 24;
const LINE = 18;
const KEY_WIDTH = 250;
const SHARPNESS = 2;

export interface Figure {
  title: string;
  /** The lines under the title, such as the run and the filters. */
  about: string[];
  simulated: boolean;
  width: number;
  height: number;
  draw: (context: Context, box: Box, ink: Ink) => void | Promise<void>;
  groups?: { title: string; colour: string }[];
  ramp?: Ramp;
}

export async function saveFigure(figure: Figure): Promise<void> {
  const { title, groups = [], ramp, width } = figure;
  const ink = { ...readInk("light"), canvas: "rgb(255, 255, 255)", rem: 18 };
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d")!;
  const fullWidth = width + 2 * MARGIN + (groups.length ? KEY_WIDTH : ramp ? 100 : 0);
  context.font = font(ink);
  const about = figure.about.flatMap((text) => wrapped(context, text, fullWidth - 2 * MARGIN));
  const box = { x: MARGIN, y: MARGIN + 34 + LINE * about.length, width, height: figure.height };
  canvas.width = SHARPNESS * fullWidth;
  canvas.height = SHARPNESS * (box.y + Math.max(box.height, LINE * groups.length) + MARGIN);
  context.scale(SHARPNESS, SHARPNESS);
  context.fillStyle = ink.canvas;
  context.fillRect(0, 0, canvas.width, canvas.height);

  context.textBaseline = "middle";
  context.fillStyle = ink.text;
  context.font = font(ink, 1, 600);
  context.fillText(title + (figure.simulated ? " (simulated data)" : ""), MARGIN, MARGIN + 6);
  context.font = font(ink);
  context.fillStyle = ink.muted;
  about.forEach((text, line) => context.fillText(text, MARGIN, MARGIN + 30 + LINE * line));
  const left = box.x + width + 16;
  groups.forEach(({ title, colour }, line) => {
    const y = box.y + LINE * (line + 0.5);
    context.fillStyle = colour;
    context.beginPath();
    context.arc(left + 5, y, 5, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = ink.text;
    context.fillText(title, left + 16, y + 1, KEY_WIDTH - 24);
  });
  if (ramp) drawRamp(context, ramp, { ...box, x: left, width: 14, height: box.height - 44 }, ink);
  await figure.draw(context, box, ink);

  const blob = await new Promise<Blob | null>((done) => canvas.toBlob(done));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob!);
  link.download = `${title.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "-")}.png`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function drawRamp(context: Context, { title, colours, ticks }: Ramp, box: Box, ink: Ink) {
  const { x, y, width, height } = box;
  const gradient = context.createLinearGradient(0, y + height, 0, y);
  colours.forEach((colour, at) => gradient.addColorStop(at / (colours.length - 1), colour));
  context.save();
  context.fillStyle = gradient;
  context.fillRect(x, y, width, height);
  context.fillStyle = ink.muted;
  for (const { text, at } of ticks) {
    context.fillRect(x + width, y + (1 - at) * height, 3, 1);
    context.fillText(text, x + width + 6, y + (1 - at) * height + 1);
  }
  context.translate(x + 78, y + height / 2);
  context.rotate(-Math.PI / 2);
  context.textAlign = "center";
  context.fillText(title, 0, 0);
  context.restore();
}

function wrapped(context: Context, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && context.measureText(longer).width <= width)
      lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.filter(Boolean);
}

export async function loadImage(url: string): Promise<HTMLImageElement> {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}
