/** A run's glitches divided into coloured groups: what the cloud, sheet and tables all draw. */

import type { Cluster } from "../api/client";
import type { Cut } from "../api/clusters";
import { GREY, paletteColour } from "./palette";

export const OUTLIERS = -1;

export interface Group {
  key: number;
  /** For where there is room: "Blip", or "Cluster 3". */
  title: string;
  /** For where there is not: "Blip", or "3". */
  label: string;
  colour: string;
  /** Rows of the run's columns. */
  members: number[];
}

export interface Grouping {
  groups: Map<number, Group>;
  /** The key of each row's group. */
  membership: ArrayLike<number>;
}

type Look = Omit<Group, "members">;

export function clusterLook({ id, name, colour }: Cluster): Look {
  return {
    key: id,
    title: name ?? `Cluster ${id}`,
    label: name ?? String(id),
    colour: paletteColour(colour),
  };
}

export function groupByCluster(cut: Cut): Grouping {
  const outliers = { key: OUTLIERS, title: "Outliers", label: "Outliers", colour: GREY };
  return gather([...cut.items.map(clusterLook), outliers], cut.membership);
}

/** A preview's clusters have letters, so that no one takes them for the run's own. */
export function groupBySweep(labels: Uint8Array): Grouping {
  const length = labels.reduce((most, label) => Math.max(most, label + 1), 0);
  const looks = Array.from({ length }, (_, key) => {
    const label = String.fromCharCode(65 + key);
    return { key, title: `Preview ${label}`, label, colour: paletteColour(key) };
  });
  return gather(looks, labels);
}

function gather(looks: Look[], membership: ArrayLike<number>): Grouping {
  const groups = new Map<number, Group>(looks.map((look) => [look.key, { ...look, members: [] }]));
  for (let row = 0; row < membership.length; row++) groups.get(membership[row])?.members.push(row);
  for (const { key, members } of groups.values()) if (!members.length) groups.delete(key);
  return { groups, membership };
}

/** Return up to `most` of the items, evenly spaced. */
export function spread<T>(items: T[], most: number): T[] {
  const length = Math.min(most, items.length);
  return Array.from({ length }, (_, at) => items[Math.floor((at * items.length) / length)]);
}
