/** The ticks of a scan's axes. `at` runs from 0 at the left or bottom to 1. */

export interface Tick {
  value: number;
  at: number;
}

export function logPlace(frequency: number, [low, high]: readonly number[]): number {
  return Math.log(frequency / low) / Math.log(high / low);
}

/** Powers of two, as on Gravity Spy's scans, or the ends of a band too narrow to have two. */
export function frequencyTicks(axis: readonly number[]): Tick[] {
  const [low, high] = axis;
  const octaves = [];
  for (let value = 2 ** Math.ceil(Math.log2(low)); value <= high; value *= 2) octaves.push(value);
  const values = octaves.length < 2 ? axis : octaves;
  return values.map((value) => ({ value, at: logPlace(value, axis) }));
}

/** Seconds from the glitch's peak. */
export function timeTicks(duration: number): Tick[] {
  return [0, 0.25, 0.5, 0.75, 1].map((at) => ({ value: (at - 0.5) * duration, at }));
}
