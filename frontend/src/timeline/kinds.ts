import { useMemo } from "react";
import { useSuggestedFamilies } from "../api/columns";
import { groupByKind } from "../clusters/groups";
import { useExploration } from "../explore/exploration";

/** The timeline's families include their suggested members, since new glitches have no label yet. */
export function useKinds(enabled: boolean) {
  const { run, cut, table } = useExploration();
  const query = useSuggestedFamilies(run, enabled);
  const suggested = enabled ? query.data : undefined;
  const grouping = useMemo(
    () => suggested && groupByKind(cut, suggested, table.size),
    [cut, suggested, table.size],
  );
  return { query, grouping };
}
