/** The order of the sheet, the table and the arrow keys. */

import type { Selection } from "./filter";
import { perColumn } from "./table";

type Measures = Float32Array | Float64Array;

/** Sort rows by a column that is never negative, with NaN last. By radix, to be quick at a million. */
function sorted(values: Measures, falling: boolean): Uint32Array {
  const size = values.length;
  const keys = new Float64Array(size);
  for (let row = 0; row < size; row++) {
    keys[row] = values[row] >= 0 ? Math.abs(values[row]) : falling ? 0 : Infinity;
  }
  // Such doubles are in the order of their bits.
  const digits = new Uint16Array(keys.buffer);
  const flip = falling ? 0xffff : 0;
  let [rows, spare] = [new Uint32Array(size), new Uint32Array(size)];
  for (let row = 0; row < size; row++) rows[row] = row;
  for (let digit = values instanceof Float32Array ? 1 : 0; digit < 4; digit++) {
    const starts = new Uint32Array(0x10001);
    for (let row = 0; row < size; row++) starts[(digits[4 * row + digit] ^ flip) + 1]++;
    for (let value = 1; value < starts.length; value++) starts[value] += starts[value - 1];
    for (let at = 0; at < size; at++) {
      spare[starts[digits[4 * rows[at] + digit] ^ flip]++] = rows[at];
    }
    [rows, spare] = [spare, rows];
  }
  return rows;
}

export const rising = perColumn((values: Measures) => sorted(values, false));
export const falling = perColumn((values: Measures) => sorted(values, true));

/** Return the selected rows in an order of all rows. Any that it has not heard of come last. */
export function inOrder({ failed, rows }: Selection, order: Uint32Array): Uint32Array {
  const ordered = rows.slice();
  let count = 0;
  for (let at = 0; at < order.length; at++) {
    if (failed[order[at]] === 0) ordered[count++] = order[at];
  }
  return ordered;
}
