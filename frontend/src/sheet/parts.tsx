/** What the sheet and the table share. */

import { SearchX } from "lucide-react";
import { useExploration } from "../explore/exploration";
import { go, UNFILTERED } from "../state/navigation";
import type { Place } from "../state/place";
import { Notice } from "../ui/Notice";

export const SORTS: Record<Place["sort"], string> = {
  typicality: "Most typical first",
  snr: "Loudest first",
  time: "Earliest first",
  novelty: "Most novel first",
};

export function SortField() {
  const { sorts, sort } = useExploration();
  return (
    sort && (
      <select
        className="field"
        aria-label="Order"
        value={sort}
        onChange={(event) => go({ sort: event.target.value as Place["sort"] })}
      >
        {sorts.map((name) => (
          <option key={name} value={name}>
            {SORTS[name]}
          </option>
        ))}
      </select>
    )
  );
}

export function NothingPasses() {
  return (
    <Notice icon={<SearchX />} title="No glitch passes these filters">
      <button className="button" onClick={() => go(UNFILTERED)}>
        Show all glitches
      </button>
    </Notice>
  );
}
