/** Keep a filter on the same glitches when their clusters or families are changed under it. */

import type { Cut } from "../api/clusters";
import type { Filters } from "../state/place";

type State = Pick<Cut, "membership" | "family"> & {
  items: { id: number }[];
  families: { id: number; name: string }[];
};

/** Return the change of filters that follows a split, merge, cut or renaming, if one is needed. */
export function following(filters: Filters, before: State, after: State): Filters | undefined {
  const change: Filters = {};
  const ids = ({ items }: State) => new Set(items.map(({ id }) => id));
  const [had, has] = [ids(before), ids(after)];
  const gone = filters.cluster?.filter((id) => had.has(id) && !has.has(id)) ?? [];
  if (gone.length) {
    const kept = filters.cluster!.filter((id) => !gone.includes(id));
    const heirs = heirsOf(gone, before.membership, after.membership);
    change.cluster = [...new Set([...kept, ...heirs])];
  }
  const names = filters.family?.flatMap((name) => {
    const old = before.families.find((family) => family.name === name);
    if (!old || after.families.some((family) => family.name === name)) return name;
    const heirs = heirsOf([old.id], before.family, after.family);
    return after.families
      .filter(({ id }) => id === old.id || heirs.includes(id))
      .map((family) => family.name);
  });
  if (JSON.stringify(names) !== JSON.stringify(filters.family)) change.family = [...new Set(names)];
  return Object.keys(change).length ? change : undefined;
}

function heirsOf(keys: number[], before: Int32Array, after: Int32Array): number[] {
  const [wanted, heirs] = [new Set(keys), new Set<number>()];
  for (let row = 0; row < before.length; row++) {
    if (wanted.has(before[row]) && after[row] > 0) heirs.add(after[row]);
  }
  return [...heirs].sort((a, b) => a - b);
}
