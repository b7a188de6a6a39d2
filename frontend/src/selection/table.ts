/** All that the page holds of a run's glitches, one row to each. */

import type { Cut } from "../api/clusters";
import type { Points } from "../api/columns";

export interface Table extends Points {
  /** Columns may be longer, for a moment, while the run grows. */
  size: number;
  cluster: Cut["membership"];
  family: Cut["family"];
}

/** Keep what is worked out from a column for as long as the column lives. */
export function perColumn<Column extends object, T>(work: (column: Column) => T) {
  const known = new WeakMap<Column, T>();
  return (column: Column): T => {
    if (!known.has(column)) known.set(column, work(column));
    return known.get(column)!;
  };
}

const rowsById = perColumn((id: Uint32Array) => {
  const rows = new Int32Array(extent(id)[1] + 1 || 0).fill(-1);
  for (let row = 0; row < id.length; row++) rows[id[row]] = row;
  return rows;
});

export function rowOf({ id, size }: Table, glitch: number | undefined): number | undefined {
  const row = glitch === undefined ? -1 : rowsById(id)[glitch];
  return row >= 0 && row < size ? row : undefined;
}

export const idsOf = ({ id }: Table, rows: Uint32Array) => Array.from(rows, (row) => id[row]);

export type Range = readonly [low: number, high: number];

/** Return the least and greatest of a column's positive values, or NaN if it has none. */
export const extent = perColumn((values: ArrayLike<number>): Range => {
  let [low, high] = [Infinity, 0];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value > high) high = value;
    if (value < low && value > 0) low = value;
  }
  return high ? [low, high] : [NaN, NaN];
});

export const hasAny = (values: ArrayLike<number>) => !Number.isNaN(extent(values)[0]);
