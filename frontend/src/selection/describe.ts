/** The filters in words, for the chips that remove them and for the captions of figures. */

import { OUTLIERS, type Grouping } from "../clusters/groups";
import type { Place } from "../state/place";
import { period } from "../timeline/clock";

export interface Condition {
  text: string;
  colour?: string;
  /** The change of place that lifts it. */
  lift: Partial<Place>;
}

export function describe(place: Place, clusters: Grouping, families: Grouping): Condition[] {
  const found: Condition[] = [];
  const add = (text: string, lift: Partial<Place>, colour?: string) =>
    found.push({ text, lift, colour });
  const { start, end, cluster = [], family = [] } = place;

  if (cluster.length > 3) add(`${cluster.length} clusters`, { cluster: undefined });
  for (const key of cluster.length > 3 ? [] : cluster) {
    const group = clusters.groups.get(key);
    const gone = key === OUTLIERS ? "Outliers" : `Cluster ${key} (no longer in this cut)`;
    const named = group && key !== OUTLIERS && group.title === group.label;
    const text = named ? `Cluster ${key} (${group.title})` : (group?.title ?? gone);
    add(text, { cluster: cluster.filter((other) => other !== key) }, group?.colour);
  }
  for (const name of family) {
    const group = families.list.find(({ key, title }) => key !== OUTLIERS && title === name);
    const lift = { family: family.filter((other) => other !== name) };
    add(group ? name : `${name} (no such family)`, lift, group?.colour);
  }
  if (place.unlabelled) add("Unlabelled", { unlabelled: undefined });
  if (start !== undefined || end !== undefined) {
    add(period(start, end), { start: undefined, end: undefined });
  }
  if (place.ifo) add(place.ifo, { ifo: undefined });
  const snr = range(place.snr_min, place.snr_max);
  if (snr) add(`SNR ${snr}`, { snr_min: undefined, snr_max: undefined });
  const band = range(place.frequency_min, place.frequency_max);
  if (band) add(`${band} Hz`, { frequency_min: undefined, frequency_max: undefined });
  if (place.lasso) add("Lasso", { lasso: undefined });
  if (place.ids) add("Chosen glitches", { ids: undefined });
  return found;
}

function range(low?: number, high?: number): string | undefined {
  if (low === undefined) return high === undefined ? undefined : `≤ ${high}`;
  return high === undefined ? `≥ ${low}` : `${low}–${high}`;
}
