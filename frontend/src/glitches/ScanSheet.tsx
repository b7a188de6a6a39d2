import { ChevronLeft, ChevronRight } from "lucide-react";
import { useMemo, useState, type KeyboardEvent } from "react";
import type { Run } from "../api/client";
import { DURATIONS } from "../api/glitches";
import type { Points } from "../api/runs";
import type { Grouping } from "../clusters/groups";
import { Choice } from "../ui/Choice";
import { count, figure, gps, isKnown, withUnit } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Thumbnail } from "./Thumbnail";

const PAGE = 120;

interface Props {
  run: Run;
  points: Points;
  grouping: Grouping;
  /** The rows to show, if not all of them. */
  rows?: number[];
}

/** Glitches as a sheet of scans, the loudest first. */
export function ScanSheet({ run, points, grouping, rows }: Props) {
  const [duration, setDuration] = useState(1);
  const [first, setFirst] = useState(0);
  const { id, snr, frequency, time } = points;
  const sorted = useMemo(
    () => (rows ?? [...id.keys()]).toSorted((a, b) => snr[b] - snr[a] || a - b),
    [rows, id, snr],
  );
  const last = Math.min(first + PAGE, sorted.length);
  return (
    <>
      <div key={first} className="sheet scrolls" onKeyDown={step}>
        {sorted.slice(first, last).map((row, at) => {
          const group = run.has_map && grouping.groups.get(grouping.membership[row]);
          return (
            <Thumbnail key={row} id={id[row]} run={run.id} duration={duration} quiet={at > 0}>
              <span className="row">
                {group && <Swatch colour={group.colour} />}
                <span className="clipped">
                  {group && !rows ? group.title : `Glitch ${id[row]}`}
                </span>
              </span>
              {isKnown(snr[row]) && (
                <small>
                  SNR {figure(snr[row])} · {withUnit(frequency[row], "Hz")}
                </small>
              )}
              {isKnown(time[row]) && <small className="figures">{gps(time[row])}</small>}
            </Thumbnail>
          );
        })}
      </div>
      <footer className="sheet-controls row">
        <Choice
          label="Duration"
          options={DURATIONS.map((seconds) => [seconds, `${seconds} s`])}
          value={duration}
          onChange={setDuration}
        />
        <small className="pushed">
          {count(first + 1)}–{count(last)} of {count(sorted.length)}
          {isKnown(snr[0]) && ", loudest first"}
        </small>
        {sorted.length > PAGE && (
          <>
            <button
              className="button icon"
              title="Previous page"
              disabled={!first}
              onClick={() => setFirst(first - PAGE)}
            >
              <ChevronLeft />
            </button>
            <button
              className="button icon"
              title="Next page"
              disabled={last === sorted.length}
              onClick={() => setFirst(last)}
            >
              <ChevronRight />
            </button>
          </>
        )}
      </footer>
    </>
  );
}

/** The sheet is one stop for Tab; the arrow keys move through it and inspect as they go. */
function step(event: KeyboardEvent<HTMLElement>) {
  const sheet = event.currentTarget;
  const columns = getComputedStyle(sheet).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!by || event.altKey || event.metaKey) return;
  event.preventDefault();
  const cells = [...sheet.querySelectorAll("button")];
  const next = cells[cells.findIndex((cell) => cell === event.target) + by];
  next?.focus();
  next?.click();
}
