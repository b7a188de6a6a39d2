/** GPS seconds as UTC, for axes and captions. */

import { scaleUtc } from "d3-scale";
import type { Tick } from "../plot/axes";
import type { Range } from "../selection/table";

const EPOCH = Date.UTC(1980, 0, 6) / 1000;
// The GPS second of each leap second.
const LEAPS = [
  46828800, 78364801, 109900802, 173059203, 252028804, 315187205, 346723206, 393984007, 425520008,
  457056009, 504489610, 551750411, 599184012, 820108813, 914803214, 1025136015, 1119744016,
  1167264017,
];

/** Return what to add to a GPS time to make it a Unix time. */
const shift = (gps: number) => EPOCH - LEAPS.filter((leap) => leap <= gps).length;
const iso = (gps: number) => new Date(Math.round((gps + shift(gps)) * 1000)).toJSON() ?? "";

/** Such as 2020-04-07 08:00:00. */
export const utcText = (gps: number) => iso(gps).slice(0, 19).replace("T", " ") || `GPS ${gps}`;

export function period(start?: number, end?: number): string {
  const round = [start, end].every((time) => time === undefined || iso(time).endsWith(":00.000Z"));
  const [from, to] = [start, end].map((time) => utcText(time ?? 0).slice(0, round ? 16 : 19));
  if (start === undefined) return `Before ${to} UTC`;
  if (end === undefined) return `From ${from} UTC`;
  return `${from} – ${from.slice(0, 10) === to.slice(0, 10) ? to.slice(11) : to} UTC`;
}

const DAY_AND_MONTH = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

export function utcTicks([start, end]: Range, count: number): Tick[] {
  const scale = scaleUtc(
    [start, end].map((gps) => (gps + shift(start)) * 1000),
    [0, 1],
  );
  return scale.ticks(count).map((date) => {
    const text = date.toJSON();
    const day = DAY_AND_MONTH.format(date);
    const clock = text.slice(11, end - start < 10 ? 23 : end - start < 60 * count ? 19 : 16);
    const midnight = text.endsWith("00:00:00.000Z");
    return { at: scale(date), text: end - start > 4e7 ? text.slice(0, 7) : midnight ? day : clock };
  });
}

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const STEPS = [
  ...[0.01, 0.1, 1, 5, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((days) => days * DAY),
];

/** Return the shortest round length of time that is at least this long. */
export const roundStep = (seconds: number) => STEPS.find((s) => s >= seconds) ?? seconds;

/** Move a time to a whole number of steps on the UTC clock. */
export function snap(gps: number, step: number, round = Math.round): number {
  return +(round((gps + shift(gps)) / step) * step - shift(gps)).toFixed(3);
}
