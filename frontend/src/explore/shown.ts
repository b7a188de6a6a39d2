import { usePlace } from "../state/navigation";
import type { Place } from "../state/place";
import { hasAny } from "../selection/table";
import { useExploration } from "./exploration";

/** The ways in which this run can fill the middle of the page, and the one that does. */
export function useShown() {
  const { run, table } = useExploration();
  const { view, show } = usePlace();
  const possible: Record<Place["show"], boolean> = {
    cloud: run.has_map,
    scans: hasAny(table.hasScan),
    table: true,
  };
  const ways = (Object.keys(possible) as Place["show"][]).filter((way) => possible[way]);
  return { ways, shown: view === "explore" && possible[show] ? show : ways[0] };
}
