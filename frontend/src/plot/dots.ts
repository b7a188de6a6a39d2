/** The dots of the cloud and the glitchgram: their colours and sizes, and which are on top. */

import { OUTLIERS, tally, type Grouping } from "../clusters/groups";
import { GREY } from "../clusters/palette";
import type { Selection } from "../selection/filter";
import type { Colouring } from "./colouring";
import { tint, type Marks } from "./raster";

export interface Dots extends Marks {
  rows: Uint32Array;
}

/** A dot's diameter in CSS pixels. The fewer a family has, the larger each is. */
export function dotSize(members: number): number {
  return Math.min(9, Math.max(2, 16 * members ** -0.19));
}

/** The opacity of what is not selected: the more of a group there are, the fainter each is. */
const faint = (members: number) => Math.round(Math.min(80, 1500 * members ** -0.4));

/**
 * From back to front: what is not selected, what is in no group, and then large to small.
 *
 * `inView` is about what share of the glitches will be on the screen.
 */
export function arrange(
  { grouping, palette, codes, highOnTop }: Colouring,
  { failed, rows: selected }: Selection,
  dimmed: boolean,
  inView = 1,
): Dots {
  const { list, place } = grouping;
  const counts = tally(grouping, selected);
  // Outliers are few, but should not draw the eye as a rare family does.
  const crowd = list.map(({ key }, at) => (key === OUTLIERS ? selected.length : counts[at]));
  const sizeOf = Uint8Array.from(crowd, (members) => 4 * dotSize(members));
  const byCrowd = [...list.keys()].sort((a, b) => crowd[b] - crowd[a] || b - a);
  const layerOf = new Uint16Array(highOnTop ? palette.length : list.length).map((_, at) => at);
  if (!highOnTop) byCrowd.forEach((group, layer) => (layerOf[group] = layer));
  const layered = highOnTop ? codes : place;

  const behind = dimmed ? failed.length - selected.length : 0;
  const starts = new Uint32Array(layerOf.length + 1);
  starts[0] = behind;
  for (let at = 0; at < selected.length; at++) starts[layerOf[layered[selected[at]] ?? 0] + 1]++;
  for (let layer = 1; layer < starts.length; layer++) starts[layer] += starts[layer - 1];

  const total = behind + selected.length;
  const rows = new Uint32Array(total);
  const tints = new Uint32Array(total);
  const sizes = new Uint8Array(total);
  const greyOf = Uint32Array.from(list, ({ members }) =>
    tint(GREY, faint(inView * members.length)),
  );
  const smallOf = Uint8Array.from(list, ({ members }) => 4 * Math.min(4, dotSize(members.length)));
  const tintOf = Uint32Array.from(palette, (colour) => tint(colour, 232));
  for (let row = 0, back = 0; row < failed.length; row++) {
    if (!failed[row]) {
      const at = starts[layerOf[layered[row] ?? 0]]++;
      rows[at] = row;
      tints[at] = tintOf[codes[row] ?? 0];
      sizes[at] = sizeOf[place[row]];
    } else if (dimmed) {
      tints[back] = greyOf[place[row]];
      sizes[back] = smallOf[place[row]];
      rows[back++] = row;
    }
  }
  return { rows, tints, sizes };
}

/** Return about `budget` of the dots, for drawing while they move. Small groups stay whole. */
export function thinned(dots: Dots, budget: number, groupings: Grouping[], chosen: Selection) {
  const { rows, tints, sizes } = dots;
  if (rows.length <= budget) return dots;
  const groups = groupings.reduce((sum, { groups }) => sum + groups.size, 1);
  const whole = Math.max(100, (0.5 * budget) / groups);
  const even = (0.5 * budget) / rows.length;
  const share = (members: number) => Math.max(even, whole / members);
  const [first, second = first] = groupings.map(({ list, place }) => ({
    place,
    shares: Float32Array.from(list, ({ members }) => share(members.length)),
  }));
  const ofSelected = share(chosen.rows.length);
  const kept = new Uint32Array(rows.length);
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const draw = (Math.imul(row, 0x9e3779b1) >>> 0) / 2 ** 32;
    const stays =
      draw < first.shares[first.place[row]] ||
      draw < second.shares[second.place[row]] ||
      (draw < ofSelected && !chosen.failed[row]);
    if (stays) kept[count++] = at;
  }
  const some = kept.subarray(0, count);
  return {
    rows: some.map((at) => rows[at]),
    tints: some.map((at) => tints[at]),
    sizes: Uint8Array.from(some, (at) => sizes[at]),
  };
}
