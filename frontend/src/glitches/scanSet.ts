/** The four scans of a glitch or a time: their axes, and how they are drawn as a figure. */

import { interpolateViridis } from "d3-scale-chromatic";
import { DURATIONS, scanUrl, type GlitchDetail } from "../api/glitches";
import {
  clip,
  drawAxes,
  inset,
  linearTicks,
  logPlace,
  octaveTicks,
  type Box,
  type Context,
  type Tick,
} from "../plot/axes";
import type { Ramp } from "../plot/colouring";
import { loadImage, type Figure } from "../plot/figure";
import { figure, gps, isKnown, utc, withUnit } from "../ui/format";

export interface ScanSet {
  title: string;
  /** For a figure's caption. */
  about: string[];
  simulated: boolean;
  url: (duration: number, limit: number) => string;
  axis: readonly number[];
  blankAbove: number;
  /** The band outside which the strain is known not to be calibrated. */
  calibrated?: readonly number[];
}

/** KAGRA's open strain of O3GK is calibrated only from 30 to 1500 Hz. */
export function calibratedBand(ifo: string | null, time: number | null, simulated: boolean) {
  const inO3GK = ifo === "K1" && isKnown(time) && time >= 1270281618 && time <= 1271462418;
  return inO3GK && !simulated ? [30, 1500] : undefined;
}

/** `id` is for a glitch whose detail is still to come, and which is drawn on the last one's axes. */
export function scansOf(detail: GlitchDetail, run?: number, id = detail.glitch.id): ScanSet {
  const { ifo, time, snr, frequency, label, simulated } = detail.glitch;
  const facts = [
    isKnown(snr) && `SNR ${figure(snr)}`,
    isKnown(frequency) && withUnit(frequency, "Hz"),
    isKnown(detail.scan_q) && `Q ${figure(detail.scan_q)}`,
    label,
  ];
  const when = [ifo, isKnown(time) && `GPS ${gps(time)}`, detail.utc && utc(detail.utc)];
  return {
    title: `Glitch ${id}`,
    about: [when, facts].map((parts) => parts.filter(Boolean).join(" · ")),
    simulated,
    url: (duration, limit) => scanUrl(id, duration, run, limit),
    axis: detail.frequency_axis,
    blankAbove: detail.blank_above,
    calibrated: calibratedBand(ifo, time, simulated),
  };
}

/** Return the shares of a scan's height, at its bottom and top, that are not calibrated. */
export function uncalibrated({ axis, calibrated, blankAbove }: ScanSet): [number, number] {
  if (!calibrated) return [0, 0];
  const [low, high] = calibrated.map((edge) => Math.min(1, Math.max(0, logPlace(edge, axis))));
  return [low, calibrated[1] < blankAbove ? 1 - high : 0];
}

export const calibrationNote = ([low, high]: readonly number[]) =>
  `Hatched: KAGRA’s O3GK strain is calibrated only from ${low} to ${high} Hz.`;

/** Seconds from the centre. */
export function timeTicks(duration: number): Tick[] {
  return [0, 0.25, 0.5, 0.75, 1].map((at) => ({
    at,
    text: (at * 2) % 1 ? "" : figure((at - 0.5) * duration),
  }));
}

const VIRIDIS = Array.from({ length: 17 }, (_, at) => interpolateViridis(at / 16));

export function energyRamp(limit: number): Ramp {
  const ticks = linearTicks([0, limit], limit < 1000 ? 4 : 2);
  return { title: "Normalised energy", colours: VIRIDIS, ticks };
}

export function scanFigure(scans: ScanSet, limit: number): Figure {
  const { title, about, simulated, axis, calibrated } = scans;
  return {
    title,
    about: calibrated ? [...about, calibrationNote(calibrated)] : about,
    simulated,
    width: 1320,
    height: 300,
    ramp: energyRamp(limit),
    async draw(context, box, ink) {
      const images = await Promise.all(DURATIONS.map((d) => loadImage(scans.url(d, limit))));
      DURATIONS.forEach((duration, at) => {
        const frame = inset({ ...box, x: box.x + (at * box.width) / 4, width: box.width / 4 }, ink);
        const { x, y, width, height } = frame;
        context.drawImage(images[at], x, y, width, height);
        const [below, above] = uncalibrated(scans).map((share) => share * height);
        hatch(context, { x, y, width, height: above });
        hatch(context, { x, y: y + height - below, width, height: below });
        context.fillStyle = ink.edge;
        context.fillRect(x, y, width, Math.max(0, 1 - logPlace(scans.blankAbove, axis)) * height);
        const across = { ticks: timeTicks(duration), title: "Time (s)" };
        drawAxes(context, frame, ink, across, {
          ticks: octaveTicks(axis),
          title: at ? "" : "Frequency (Hz)",
        });
      });
    },
  };
}

function hatch(context: Context, box: Box) {
  const { x, y, width, height } = box;
  clip(context, box, () => {
    context.beginPath();
    context.rect(x, y, width, height);
    for (let stripe = 0; stripe < width + height; stripe += 8) {
      context.moveTo(x + stripe, y);
      context.lineTo(x + stripe - height, y + height);
    }
    Object.assign(context, { strokeStyle: "#fff9", lineWidth: 0.75 }).stroke();
  });
}
