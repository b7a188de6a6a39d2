import { Check } from "lucide-react";
import { detectorName } from "../api/columns";
import { groupOf, OUTLIERS } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { useInk } from "../plot/ink";
import { hasAny } from "../selection/table";
import { usePlace } from "../state/navigation";
import { choose, usePicks } from "../state/picks";
import { utcText } from "../timeline/clock";
import { figure, gps, isKnown } from "../ui/format";
import { Swatch } from "../ui/marks";
import { NothingPasses, SortField } from "./parts";
import { Virtual } from "./Virtual";

/** The selection as rows of numbers, which needs neither a map nor scans. */
export function GlitchTable() {
  const { run, table, order, clusters, families } = useExploration();
  const { glitch } = usePlace();
  const picks = usePicks();
  const lineHeight = Math.round(1.75 * useInk().rem);
  const { id, time, snr, frequency, detector } = table;
  const grouped = (grouping: typeof clusters, byKey: boolean) => (row: number) => {
    const { key, title, colour } = groupOf(grouping, row);
    return key === OUTLIERS ? (
      <span className="muted">–</span>
    ) : (
      <>
        <Swatch colour={colour} /> {byKey ? key : title}
      </>
    );
  };
  const columns = [
    { name: "Glitch", kind: "id", cell: (row: number) => id[row] },
    run.detectors.length > 1 && {
      name: "IFO",
      kind: "ifo",
      cell: (row: number) => detectorName(detector[row]),
    },
    hasAny(time) && { name: "GPS time", kind: "time", cell: (row: number) => gps(time[row]) },
    hasAny(time) && {
      name: "UTC",
      kind: "utc",
      cell: (row: number) => isKnown(time[row]) && utcText(time[row]),
    },
    hasAny(frequency) && {
      name: "Hz",
      kind: "number",
      cell: (row: number) => figure(frequency[row]),
    },
    hasAny(snr) && { name: "SNR", kind: "number", cell: (row: number) => figure(snr[row]) },
    run.has_map && { name: "Cluster", kind: "group", cell: grouped(clusters, true) },
    { name: "Label", kind: "name", cell: grouped(families, false) },
  ].filter((column) => column !== false);

  return (
    <div className="glitch-table">
      <div className="sheet-bar row">
        <SortField />
      </div>
      <div className="line heading">
        {columns.map(({ name, kind }) => (
          <small key={name} className={kind}>
            {name}
          </small>
        ))}
      </div>
      {order.length ? (
        <Virtual label="Table of glitches" layout={() => ({ columns: 1, lineHeight })}>
          {(rows) =>
            rows.map((row) => (
              <button
                key={row}
                className="line figures"
                style={{ height: lineHeight }}
                tabIndex={-1}
                aria-pressed={id[row] === glitch}
                onClick={(event) => choose(id[row], event)}
              >
                {picks.has(id[row]) && <Check aria-label="Picked" />}
                {columns.map(({ name, kind, cell }) => (
                  <span key={name} className={`${kind} clipped`}>
                    {cell(row)}
                  </span>
                ))}
              </button>
            ))
          }
        </Virtual>
      ) : (
        <NothingPasses />
      )}
    </div>
  );
}
