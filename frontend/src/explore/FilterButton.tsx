import { ListFilter } from "lucide-react";
import { useId, useState } from "react";
import { parseTime } from "../api/glitches";
import { hasAny } from "../selection/table";
import { go, UNFILTERED } from "../state/navigation";
import type { Filters } from "../state/place";
import { LazyField, SelectField, Tick } from "../ui/fields";

import { Refusal } from "../ui/Notice";
import { useExploration } from "./exploration";

const RANGES = {
  time: { ends: ["start", "end"], labels: ["From", "Until"] },
  snr: { ends: ["snr_min", "snr_max"], labels: ["Lowest SNR", "Highest SNR"] },
  frequency: {
    ends: ["frequency_min", "frequency_max"],
    labels: ["Lowest frequency (Hz)", "Highest frequency (Hz)"],
  },
} as const;

function parseNumber(text: string): number {
  const value = +text.normalize("NFKC");
  if (Number.isFinite(value)) return value;
  throw new Error(`“${text}” is not a number. Write it like 1500 or 7.5.`);
}

/** The filters that are typed. Clusters and families are chosen in their lists. */
export function FilterButton() {
  const { run, table, filters, conditions } = useExploration();
  const [error, setError] = useState<Error | null>(null);
  const id = useId();

  const commit = async (name: keyof Filters, text: string) => {
    const parse = name === "start" || name === "end" ? parseTime : parseNumber;
    try {
      go({ [name]: text ? await parse(text) : undefined });
      setError(null);
    } catch (refusal) {
      setError(refusal as Error);
    }
  };
  const columns = (Object.keys(RANGES) as (keyof typeof RANGES)[]).filter((name) =>
    hasAny(table[name]),
  );
  const reversed = columns.some((name) => {
    const [low = -Infinity, high = Infinity] = RANGES[name].ends.map((end) => filters[end]);
    return low > high;
  });

  return (
    <>
      <button
        className="button quiet"
        popoverTarget={id}
        onClick={(event) => hang(id, event.currentTarget)}
      >
        <ListFilter /> Filter
      </button>
      <div id={id} popover="auto" className="filters" role="group" aria-label="Filters">
        <div className="stack">
          <div className="fields">
            {columns.flatMap((column) =>
              RANGES[column].ends.map((name, end) => (
                <LazyField
                  key={name}
                  label={RANGES[column].labels[end]}
                  placeholder={column === "time" ? "GPS time or date" : "Any"}
                  value={String(filters[name] ?? "")}
                  onCommit={(text) => void commit(name, text)}
                />
              )),
            )}
            {run.detectors.length > 1 && (
              <SelectField
                label="Detector"
                value={filters.ifo ?? ""}
                onChange={(event) => go({ ifo: event.target.value })}
              >
                <option value="">All</option>
                {run.detectors.map((ifo) => (
                  <option key={ifo}>{ifo}</option>
                ))}
              </SelectField>
            )}
          </div>
          <Refusal
            error={error ?? (reversed ? new Error("A range ends before it begins.") : null)}
          />
          <div className="row">
            <Tick
              label={filters.family ? "Unlabelled too" : "Unlabelled only"}
              checked={!!filters.unlabelled}
              onChange={(unlabelled) => go({ unlabelled })}
            />
            <button
              className="button pushed"
              disabled={!conditions.length}
              onClick={() => go(UNFILTERED)}
            >
              Clear filters
            </button>
          </div>
        </div>
      </div>
    </>
  );
}

function hang(id: string, under: HTMLElement) {
  const { left, bottom } = under.getBoundingClientRect();
  Object.assign(document.getElementById(id)!.style, { left: `${left}px`, top: `${bottom + 4}px` });
}
