/** Draw the glitchgram and the rates, on the page or in a figure. */

import type { Group } from "../clusters/groups";
import {
  clip,
  drawAxes,
  inset,
  logPlace,
  logTicks,
  type Axis,
  type Box,
  type Context,
  type Draw,
} from "../plot/axes";
import type { Dots } from "../plot/dots";
import type { Ink } from "../plot/ink";
import { drawDots, pick } from "../plot/raster";
import { extent, perColumn, type Range, type Table } from "../selection/table";
import { utcText, utcTicks } from "./clock";
import type { Bins, Rate } from "./rates";

/** What every plot against time is given. */
export interface Timespan {
  span: Range;
  gaps: Range[];
}

export const shareOf = (time: number, [start, end]: Range) => (time - start) / (end - start);

function drawFrame(context: Context, frame: Box, ink: Ink, { span, gaps }: Timespan, up: Axis) {
  context.save();
  context.fillStyle = ink.edge;
  context.globalAlpha = 0.55;
  context.globalCompositeOperation = ink.dark ? "lighten" : "darken"; // so as not to dim the dots
  for (const gap of gaps) {
    const [from, to] = gap.map((time) => shareOf(time, span) * frame.width);
    context.fillRect(frame.x + from, frame.y, to - from, frame.height);
  }
  context.restore();
  const shaded = gaps.length ? " · shaded: not analysed" : "";
  const title = `UTC from ${utcText(span[0])} (GPS ${Math.floor(span[0])})${shaded}`;
  const ticks = utcTicks(span, Math.max(2, frame.width / (5.5 * ink.rem)));
  drawAxes(context, frame, ink, { ticks, title }, up);
}

const logOf = perColumn((values: Float32Array) => values.map(Math.log));

export class Glitchgram {
  readonly band: Range;
  private readonly sizes: Uint8Array;
  private laidOut?: { width: number; height: number; pixels: Float32Array };

  constructor(
    private readonly table: Table,
    private readonly dots: Dots,
    private readonly timespan: Timespan,
  ) {
    const [low, high] = extent(table.frequency);
    this.band = low ? [low / 1.2, high * 1.2] : [10, 1000];
    // Zoomed in, the dots have more room.
    const [first, last] = extent(table.time);
    const room = Math.max(1, (last - first) / (timespan.span[1] - timespan.span[0])) ** 0.19;
    const grown = Uint8Array.from({ length: 256 }, (_, size) => Math.min(22, 0.8 * room * size));
    this.sizes = dots.sizes.map((size) => grown[size]);
  }

  readonly draw: Draw = (context, box, ink) => {
    const frame = inset(box, ink);
    const marks = { tints: this.dots.tints, sizes: this.sizes };
    drawDots(context, frame, ink.panel, this.pixels(frame), marks, ink.rem / 16);
    const ticks = logTicks(this.band, frame.height / (1.25 * ink.rem));
    drawFrame(context, frame, ink, this.timespan, { ticks, title: "Frequency (Hz)" });
  };

  /** Where a glitch is, as shares of the frame from its top left. */
  placeOf(row: number) {
    const { time, frequency } = this.table;
    return {
      x: shareOf(time[row], this.timespan.span),
      y: 1 - logPlace(frequency[row], this.band),
    };
  }

  rowAt(frame: Box, x: number, y: number): number | undefined {
    return this.dots.rows[pick(this.pixels(frame), x, y) ?? -1];
  }

  private pixels({ width, height }: Box): Float32Array {
    if (this.laidOut?.width === width && this.laidOut.height === height) return this.laidOut.pixels;
    const { rows } = this.dots;
    const [time, logs] = [this.table.time, logOf(this.table.frequency)];
    const [start, end] = this.timespan.span;
    const [low, high] = this.band.map(Math.log);
    const [perSecond, perLog] = [width / (end - start), height / (high - low)];
    const pixels = new Float32Array(2 * rows.length);
    for (let at = 0; at < rows.length; at++) {
      pixels[2 * at] = (time[rows[at]] - start) * perSecond;
      pixels[2 * at + 1] = (high - logs[rows[at]]) * perLog;
    }
    this.laidOut = { width, height, pixels };
    return pixels;
  }
}

export interface RateSeries {
  group: Group;
  rates: Rate[];
}

/** A log axis has no place for an empty bin, so the line breaks there. */
export function drawRates(
  series: RateSeries[],
  bins: Bins,
  timespan: Timespan,
  focus?: Group,
): Draw {
  const seen = series.flatMap(({ rates }) => rates.filter(({ count }) => count));
  const range: Range = seen.length
    ? [
        Math.min(...seen.map(({ rate }) => rate)) / 3,
        Math.max(...seen.map(({ high }) => high)) * 1.3,
      ]
    : [1, 100];
  return (context, box, ink) => {
    const frame = inset(box, ink);
    const ticks = logTicks(range, frame.height / (1.25 * ink.rem));
    drawFrame(context, frame, ink, timespan, { ticks, title: "Per analysed hour" });
    const y = (rate: number) => frame.y + (1 - logPlace(rate, range)) * frame.height;
    clip(context, frame, () =>
      series.forEach(({ group, rates }, index) => {
        // Side by side within a bin, so that their error bars can be told apart.
        const within = 0.5 + 0.5 * ((index + 0.5) / series.length - 0.5);
        const [line, bars, points] = [new Path2D(), new Path2D(), new Path2D()];
        rates.forEach(({ count, rate, low, high }, bin) => {
          if (!count) return;
          const x =
            frame.x + shareOf(bins.start + (bin + within) * bins.step, timespan.span) * frame.width;
          line[rates[bin - 1]?.count ? "lineTo" : "moveTo"](x, y(rate));
          bars.rect(x - 0.5, y(high), 1, y(low) - y(high));
          points.moveTo(x, y(rate));
          points.arc(x, y(rate), ink.rem / 7, 0, 2 * Math.PI);
        });
        const strength = focus && focus.key !== group.key ? 0.12 : 1;
        context.fillStyle = context.strokeStyle = group.colour;
        context.globalAlpha = 0.55 * strength;
        context.fill(bars);
        context.stroke(line);
        context.globalAlpha = strength;
        context.fill(points);
      }),
    );
  };
}
