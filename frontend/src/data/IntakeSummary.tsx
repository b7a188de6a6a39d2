import { Check, CircleAlert, Info } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { bytes } from "../ui/bytes";
import { count, glitches, isKnown, plural, span } from "../ui/format";
import "./data.css";

type Report = Schemas["IntakeReport"];

/** A line of a report, and the small print under it. */
export type Line = [text: string, detail?: ReactNode];

const OUTCOMES = {
  new: [],
  reused: ["An earlier run had the same data and settings, so nothing is computed again."],
  "nothing new": ["The run has all of this already, so nothing changes."],
};

const period = (start: number, end: number) => `GPS ${Math.floor(start)} to ${Math.ceil(end)}`;

/** What an import took and what it skipped, in its preview and in its job. */
export function IntakeSummary({ report }: { report: Report }) {
  const left: Line[] = [
    ...skippedLines(report.skipped),
    ...report.dropped.map((each): Line => [`${plural(each.count, "row")} left out`, each.reason]),
    ...report.without_scans.map((each): Line => [
      `${glitches(each.count)} without a scan`,
      each.reason,
    ]),
  ];
  const notes = [...OUTCOMES[report.outcome], ...report.notes];
  return (
    <div className="stack intake-summary">
      <Lines title="Recognised" tone="good" lines={taken(report)} />
      <Lines title="Skipped" tone="warning" lines={left} />
      <Lines title="Notes" tone="note" lines={notes.map((note) => [note])} />
    </div>
  );
}

function taken(report: Report): Line[] {
  const { download, triggers, first_trigger: first, last_trigger: last, placed } = report;
  const lines: Line[] = [];
  if (download) {
    const size = `${download.estimated ? "About " : ""}${bytes(download.bytes)}`;
    const had = download.bytes - download.bytes_left;
    lines.push([
      `${size} of ${download.ifo} open data, in ${plural(download.files, "file")}`,
      `${download.rate} Hz · ${period(download.start, download.end)}` +
        (had > 0 ? ` · ${bytes(had)} is on the server already` : ""),
    ]);
  }
  for (const { seconds, channel, files, rate, start, end } of report.strain) {
    const detail = `${plural(files, "file")} · ${rate} Hz · ${period(start, end)}`;
    lines.push([`${span(seconds)} of ${channel}`, detail]);
  }
  for (const { format, files, rows, columns } of report.trigger_files) {
    const text = `${plural(rows, "row")} in ${plural(files, "file")} (${format})`;
    lines.push([text, columns.length > 0 && `Columns: ${columns.join(", ")}`]);
  }
  if (isKnown(triggers)) {
    const when = isKnown(first) && isKnown(last) && period(first, last);
    lines.push([`${plural(triggers, "trigger")} kept`, when]);
  }
  if (report.images) lines.push([`${glitches(report.images)} as Gravity Spy images`]);
  const classes = Object.entries(report.classes).map(([name, size]) => `${name} ${count(size)}`);
  if (classes.length) {
    lines.push([
      plural(classes.length, "reference class", "reference classes"),
      classes.join(", "),
    ]);
  }
  if (isKnown(report.segments)) {
    const within = `Only these ${span(report.segment_seconds ?? 0)} are analysed`;
    lines.push([plural(report.segments, "segment"), within]);
  }
  if (isKnown(report.glitches)) {
    const strange = `${count(report.unfamiliar ?? 0)} unfamiliar`;
    const where = placed ? `${count(placed)} placed in the cloud, ${strange}` : undefined;
    lines.push([`${glitches(report.glitches)} cataloged`, where]);
  }
  return lines;
}

export function skippedLines(files: { path: string; reason: string }[]): Line[] {
  return files.map(({ path, reason }) => [
    path.split("/").at(-1) || path,
    <span title={path}>{reason}</span>,
  ]);
}

const ICONS = { good: <Check />, warning: <CircleAlert />, note: <Info /> };
const SHOWN = 8;

export function Lines(props: { title: string; tone: keyof typeof ICONS; lines: Line[] }) {
  const { title, tone, lines } = props;
  if (!lines.length) return null;
  const list = (lines: Line[]) => (
    <ul>
      {lines.map(([text, detail], at) => (
        <li key={at}>
          {ICONS[tone]}
          <div className="breaks">
            {text}
            <small>{detail}</small>
          </div>
        </li>
      ))}
    </ul>
  );
  return (
    <div className={`report-lines ${tone}`} role="group" aria-label={title}>
      <h3 className="caption">{title}</h3>
      {list(lines.slice(0, SHOWN))}
      {lines.length > SHOWN && (
        <details>
          <summary>{count(lines.length - SHOWN)} more</summary>
          {list(lines.slice(SHOWN))}
        </details>
      )}
    </div>
  );
}
