/** No label is replaced without the analyst being told, and offered the other choice. */

import { useMemo } from "react";
import { OUTLIERS, tally } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { Tick } from "../ui/fields";
import { count, plural } from "../ui/format";

/** What giving some rows a name would meet. */
export function useLabelsAmong(rows: Uint32Array, name: string) {
  const { families } = useExploration();
  const counts = useMemo(() => tally(families, rows), [families, rows]);
  const others = families.list
    .map(({ key, title }, at) => ({ key, title, size: counts[at] }))
    .filter(({ key, title, size }) => key !== OUTLIERS && size && title !== name.trim())
    .sort((a, b) => b.size - a.size);
  const unlabelled = counts.at(-1)!;
  const replaced = others.reduce((sum, { size }) => sum + size, 0);
  return { others, unlabelled, replaced, canKeep: unlabelled > 0 && replaced > 0 && !!name.trim() };
}

interface Props {
  labels: ReturnType<typeof useLabelsAmong>;
  keep: boolean;
  onChange: (keep: boolean) => void;
}

export function Replacing({
  labels: { others, unlabelled, replaced, canKeep },
  keep,
  onChange,
}: Props) {
  if (!replaced) return null;
  const named = others.slice(0, 3).map(({ title, size }) => `${title} (${count(size)})`);
  const which = `${plural(replaced, "label")}: ${named.join(", ")}${others.length > 3 ? " and more" : ""}`;
  return (
    <div className="replacing">
      <p>
        {keep && canKeep ? "Keeps" : "Replaces"} {which}.
      </p>
      {canKeep && (
        <Tick
          label={`Name only the ${count(unlabelled)} unlabelled`}
          checked={keep}
          onChange={onChange}
        />
      )}
    </div>
  );
}
