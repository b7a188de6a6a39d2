/** Which rows pass the filters. It gives the same glitches as the API does. */

import type { Family } from "../api/clusters";
import { detectorCode } from "../api/columns";
import type { Filters } from "../state/place";
import type { Table } from "./table";

// Why a row is left out. A view that sets a filter shows what the other filters let through.
export const BY_TIME = 1;
export const BY_CLUSTER = 2;
export const BY_FAMILY = 4;
const BY_OTHER = 8;

export interface Selection {
  /** For each row, 0 if it is selected, or else the reasons above. */
  failed: Uint8Array;
  rows: Uint32Array;
}

/** `masks` are further conditions, each with 1 for the rows that it lets through. */
export function select(
  table: Table,
  families: Pick<Family, "id" | "name">[],
  filters: Filters,
  masks: Uint8Array[] = [],
): Selection {
  const { size, time, detector } = table;
  const failed = new Uint8Array(size);
  const { start, end, ifo, cluster, family, unlabelled } = filters;

  if (start !== undefined || end !== undefined) {
    const [from, to] = [start ?? -Infinity, end ?? Infinity];
    for (let row = 0; row < size; row++) {
      if (!(time[row] >= from && time[row] < to)) failed[row] = BY_TIME;
    }
  }
  between(failed, table.snr, filters.snr_min, filters.snr_max);
  between(failed, table.frequency, filters.frequency_min, filters.frequency_max);
  if (ifo) {
    const code = detectorCode(ifo);
    for (let row = 0; row < size; row++) if (detector[row] !== code) failed[row] |= BY_OTHER;
  }
  if (cluster) among(failed, table.cluster, cluster, BY_CLUSTER);
  if (family || unlabelled) {
    const ids = families.filter(({ name }) => family?.includes(name)).map(({ id }) => id);
    among(failed, table.family, unlabelled ? [0, ...ids] : ids, BY_FAMILY);
  }
  for (const mask of masks) {
    for (let row = 0; row < size; row++) if (!mask[row]) failed[row] |= BY_OTHER;
  }
  return { failed, rows: passing(failed) };
}

/** Return the rows that pass, or that would but for the reasons in `ignoring`. */
export function passing(failed: Uint8Array, ignoring = 0): Uint32Array {
  const rows = new Uint32Array(failed.length);
  let count = 0;
  for (let row = 0; row < failed.length; row++) if (!(failed[row] & ~ignoring)) rows[count++] = row;
  return rows.subarray(0, count);
}

function between(failed: Uint8Array, values: Float32Array, low?: number, high?: number) {
  if (low === undefined && high === undefined) return;
  // Rounded as the column is, or a limit of 8.1 would lose the glitch of exactly 8.1.
  const [from, to] = [Math.fround(low ?? -Infinity), Math.fround(high ?? Infinity)];
  for (let row = 0; row < failed.length; row++) {
    if (!(values[row] >= from && values[row] <= to)) failed[row] |= BY_OTHER;
  }
}

function among(failed: Uint8Array, keys: Int32Array, wanted: number[], reason: number) {
  const set = new Set(wanted);
  for (let row = 0; row < failed.length; row++) if (!set.has(keys[row])) failed[row] |= reason;
}
