/** The colour of each glitch, by its group or by a number, and the key that explains it. */

import { interpolateViridis } from "d3-scale-chromatic";
import { spread, type Grouping } from "../clusters/groups";
import { GREY } from "../clusters/palette";
import { extent, perColumn, type Range } from "../selection/table";
import { utcTicks } from "../timeline/clock";
import { linearTicks, logTicks, type Tick } from "./axes";

const STEPS = 64;
// Without the ends of viridis, which vanish on the dark theme and on the light.
const RAMP = Array.from({ length: STEPS }, (_, at) => interpolateViridis(0.22 + (0.75 * at) / 63));

export interface Ramp {
  title: string;
  colours: string[];
  ticks: Tick[];
}

export interface Colouring {
  /** Sets the size of each dot, and the names in the cloud. */
  grouping: Grouping;
  palette: string[];
  /** Each row's place in the palette. */
  codes: Uint8Array | Uint16Array;
  /** The key, if the colours stand for a number. */
  ramp?: Ramp;
  /** Whether the higher numbers are the ones to look for, and so are drawn on top. */
  highOnTop?: boolean;
}

export function byGroup(grouping: Grouping): Colouring {
  return { grouping, palette: grouping.list.map(({ colour }) => colour), codes: grouping.place };
}

/** Leave out the last half percent each side, or one loud glitch would make the rest one colour. */
function bulk(values: ArrayLike<number>): Range {
  const some = Float64Array.from(spread(values, 5000).filter((value) => value > 0)).sort();
  const margin = Math.floor(some.length / 200);
  return some.length ? [some[margin], some.at(-1 - margin)!] : extent(values);
}

function scale(title: string, kind: "log" | "linear" | "time", highOnTop = false) {
  return perColumn((values: ArrayLike<number>) => {
    const [low, top] = kind === "time" ? extent(values) : bulk(values);
    const range = [low, top > low ? top : low + 1] as const;
    const log = kind === "log";
    const [from, to] = log ? range.map(Math.log) : range;
    const codes = new Uint8Array(values.length);
    for (let row = 0; row < values.length; row++) {
      const at = (((log ? Math.log(values[row]) : values[row]) - from) / (to - from)) * STEPS;
      codes[row] = Number.isNaN(at) ? 0 : 1 + Math.max(0, Math.min(STEPS - 1, at));
    }
    const ticks = { log: logTicks, linear: linearTicks, time: utcTicks }[kind](range, 4);
    return { palette: [GREY, ...RAMP], codes, highOnTop, ramp: { title, colours: RAMP, ticks } };
  });
}

const SCALES = {
  snr: scale("SNR", "log", true),
  frequency: scale("Frequency (Hz)", "log"),
  time: scale("Time (UTC)", "time"),
  novelty: scale("Novelty", "linear", true),
};

export function byNumber(name: keyof typeof SCALES, values: ArrayLike<number>, grouping: Grouping) {
  return { grouping, ...SCALES[name](values) } satisfies Colouring;
}
