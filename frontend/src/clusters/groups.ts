/** A run's glitches divided into coloured groups: what the cloud, sheet and tables all draw. */

import type { Cluster } from "../api/client";
import type { Cut, Family } from "../api/clusters";
import { GREY, paletteColour } from "./palette";

/** The key of the glitches that are in no other group. */
export const OUTLIERS = -1;

export interface Group {
  key: number;
  /** For where there is room: "Blip", or "Cluster 3". */
  title: string;
  /** For where there is not: "Blip", or "3". */
  label: string;
  colour: string;
  /** Rows of the run's columns. */
  members: Uint32Array;
}

export interface Grouping {
  /** By key, without the empty ones. */
  groups: Map<number, Group>;
  /** Every group, and each row's place among them. */
  list: Group[];
  place: Uint16Array;
}

type Look = Omit<Group, "members">;

const look = (key: number, title: string, colour: string) => ({ key, title, label: title, colour });
const rest = (title: string) => look(OUTLIERS, title, GREY);
const familyLook = ({ id, name, colour }: Family) => look(id, name, paletteColour(colour));

export function clusterLook({ id, name, colour }: Cluster): Look {
  return { ...look(id, name ?? `Cluster ${id}`, paletteColour(colour)), label: name ?? String(id) };
}

export function groupByCluster(items: Cluster[], membership: Int32Array, size: number): Grouping {
  return gather(items.map(clusterLook), rest("Outliers"), membership, size);
}

export function groupByFamily(families: Family[], family: Int32Array, size: number): Grouping {
  return gather(families.map(familyLook), rest("Unlabelled"), family, size);
}

/** By label, or else by suggested label, or else by cluster: the best that is known of each. */
export function groupByKind(cut: Cut, suggested: Int32Array, size: number): Grouping {
  const base = cut.families.reduce((most, { id }) => Math.max(most, id), 0);
  const kind = new Int32Array(size);
  for (let row = 0; row < size; row++) {
    const cluster = cut.membership[row];
    kind[row] = cut.family[row] || suggested[row] || (cluster < 0 ? OUTLIERS : base + cluster);
  }
  const clusters = cut.items.map(({ id, name, colour }) =>
    look(base + id, `${name ? "Rest of cluster" : "Cluster"} ${id}`, paletteColour(colour)),
  );
  const other = rest(clusters.length ? "Outliers" : "Unlabelled");
  return gather([...cut.families.map(familyLook), ...clusters], other, kind, size);
}

export function groupByWitness(channels: string[], membership: Int32Array, size: number) {
  const looks = channels.map((channel, key) => look(key, channel, paletteColour(key)));
  return gather(looks, rest("No witness"), membership, size);
}

/** A preview's clusters have letters, so that no one takes them for the run's own. */
export function groupBySweep(labels: Uint8Array, k: number, size: number): Grouping {
  const looks = Array.from({ length: k }, (_, key) => {
    const label = String.fromCharCode(65 + key);
    return { key, title: `Preview ${label}`, label, colour: paletteColour(key) };
  });
  return gather(looks, rest("Not learnt"), labels, size);
}

function gather(looks: Look[], other: Look, keys: ArrayLike<number>, size: number): Grouping {
  const most = looks.reduce((most, { key }) => Math.max(most, key), 0);
  const placeOf = new Uint16Array(most + 1).fill(looks.length);
  looks.forEach(({ key }, at) => (placeOf[key] = at));
  const place = new Uint16Array(size);
  const counts = new Uint32Array(looks.length + 1);
  for (let row = 0; row < size; row++) {
    const key = keys[row];
    counts[(place[row] = key >= 0 && key <= most ? placeOf[key] : looks.length)]++;
  }
  const list = [...looks, other].map((it, at) => ({ ...it, members: new Uint32Array(counts[at]) }));
  for (let row = size - 1; row >= 0; row--) list[place[row]].members[--counts[place[row]]] = row;
  const groups = new Map(list.filter((it) => it.members.length).map((it) => [it.key, it]));
  return { groups, list, place };
}

export const groupOf = ({ list, place }: Grouping, row: number): Group => list[place[row]];

/** Return how many of the rows are in each group of `grouping.list`. */
export function tally({ list, place }: Grouping, rows: Uint32Array): Uint32Array {
  const counts = new Uint32Array(list.length);
  for (let at = 0; at < rows.length; at++) counts[place[rows[at]]]++;
  return counts;
}

/** Return up to `most` of the items, evenly spaced. */
export function spread<T>(items: ArrayLike<T>, most: number): T[] {
  const length = Math.min(most, items.length);
  return Array.from({ length }, (_, at) => items[Math.floor((at * items.length) / length)]);
}
