import { ArrowDown, ArrowUp } from "lucide-react";
import type { Run } from "../api/client";
import { useNaturalSplit, useRateChanges, type Periods } from "../api/news";
import { OUTLIERS } from "../clusters/groups";
import { GREY, paletteColour } from "../clusters/palette";
import { explore, go, usePlace } from "../state/navigation";
import { period } from "../timeline/clock";
import { Choice } from "../ui/Choice";
import { LazyField, SelectField } from "../ui/fields";
import { count, figure, glitches, span } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Refusal, Waiting } from "../ui/Notice";
import type { Split } from "./split";

type Changes = NonNullable<ReturnType<typeof useRateChanges>["data"]>;
type Change = Changes["items"][number];

const ENDS = {
  first_start: "Before: from",
  first_end: "Before: to",
  second_start: "After: from",
  second_end: "After: to",
};

export function RateChanges({ run }: { run: Run }) {
  const split = useNaturalSplit(run);
  return (
    <section className="panel side rate-changes" aria-label="Rate changes">
      <header className="row">
        <h2>Rate changes</h2>
      </header>
      <div className="side-body stack scrolls">
        {split.data ? (
          <Comparison run={run} split={split.data} />
        ) : split.data === null ? (
          <p className="muted">
            Run {run.id} has no analysed time, so its glitches have no rates. Add strain, or
            triggers with their segments.
          </p>
        ) : (
          <Waiting what="the analysed time" queries={[split]} />
        )}
      </div>
    </section>
  );
}

function Comparison({ run, split }: { run: Run; split: Split }) {
  const { own } = usePlace();
  const read = (name: string) => own?.[`news.${name}`] ?? "";
  const write = (name: string) => (text: string) => {
    const entries = Object.entries({ ...own, [`news.${name}`]: text });
    go({ own: Object.fromEntries(entries.filter(([, value]) => value)) });
  };
  const apart = read("periods") === "two";
  const at = read("split") || String(split.at);
  const usual = {
    first_start: String(split.start),
    first_end: at,
    second_start: at,
    second_end: String(split.end),
  };
  const names = Object.keys(ENDS) as (keyof typeof ENDS)[];
  const ifo = run.detectors.find((each) => each === read("ifo"));
  const periods: Periods = { ...usual, ifo };
  if (apart) for (const name of names) periods[name] = read(name) || usual[name];
  const changes = useRateChanges(run, periods);
  const standard = split.isArrival ? "where the added data begins" : "halfway through the run";
  return (
    <>
      <Choice
        label="Periods"
        options={[
          ["", "Either side of a time"],
          ["two", "Any two periods"],
        ]}
        value={apart ? "two" : ""}
        onChange={write("periods")}
      />
      {apart ? (
        <div className="fields">
          {names.map((name) => (
            <LazyField
              key={name}
              label={ENDS[name]}
              placeholder={usual[name]}
              value={read(name)}
              onCommit={write(name)}
            />
          ))}
        </div>
      ) : (
        <LazyField
          label="Split at"
          hint={`A GPS time or a date, such as the end of maintenance. If empty, ${standard}.`}
          placeholder={String(split.at)}
          value={read("split")}
          onCommit={write("split")}
        />
      )}
      {run.detectors.length > 1 && (
        <SelectField
          label="Detector"
          value={ifo ?? ""}
          onChange={(event) => write("ifo")(event.target.value)}
        >
          <option value="">All</option>
          {run.detectors.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
      )}
      {changes.error ? (
        <Refusal error={changes.error} />
      ) : changes.data ? (
        <Ranking changes={changes.data} ifo={ifo} busy={changes.isPlaceholderData} />
      ) : (
        <Waiting what="the rates" queries={[changes]} />
      )}
    </>
  );
}

function Ranking(props: { changes: Changes; ifo?: string; busy: boolean }) {
  const { periods, analysed_seconds: seconds, items } = props.changes;
  const changed = items.filter(({ significant }) => significant).length;
  const [start, end] = [Math.min(...periods.flat()), Math.max(...periods.flat())];
  const open = ({ family, cluster }: Change) =>
    explore({
      ...(family ? { family: [family] } : { cluster: [cluster ?? OUTLIERS], unlabelled: true }),
      ...{ start, end, ifo: props.ifo, strip: "rates" },
    });
  return (
    <div className="stack ranking" aria-busy={props.busy}>
      <dl className="facts">
        {periods.map(([from, to], at) => (
          <div key={at} className={`period-${at}`}>
            <dt>
              {at ? "After" : "Before"}: {span(seconds[at])} analysed
            </dt>
            <dd title={`GPS ${from} to ${to}`}>{period(from, to)}</dd>
          </div>
        ))}
      </dl>
      <h3 role="status">
        {changed
          ? `${count(changed)} of ${count(items.length)} rates changed significantly`
          : items.length
            ? "No rate changed significantly"
            : "Neither period has a glitch"}
      </h3>
      {items.length > 0 && (
        <table className="table" aria-label="Rates in the two periods">
          <thead>
            <tr>
              <th>Family</th>
              <td />
              <th>Before</th>
              <th>After</th>
              <th>Change</th>
              <th>p</th>
            </tr>
          </thead>
          <tbody>
            {items.map((change) => (
              <Row key={titleOf(change) + change.cluster} change={change} onOpen={open} />
            ))}
          </tbody>
        </table>
      )}
      <small>
        Glitches per analysed hour. A family counts its labelled and suggested members. A change is
        significant if p, corrected for the number of rows, is below 0.01.
      </small>
    </div>
  );
}

const titleOf = ({ family, cluster }: Change) =>
  family ?? (cluster ? `Cluster ${cluster}` : "Outliers");

function Row({ change, onOpen }: { change: Change; onOpen: (change: Change) => void }) {
  const { colour, rate_per_hour: rates, ratio, p_value: p, significant } = change;
  const most = Math.max(...rates);
  return (
    <tr>
      <th scope="row">
        <button className="row" title="Show it in Explore" onClick={() => onOpen(change)}>
          <Swatch colour={colour === null ? GREY : paletteColour(colour)} />
          <span className="clipped">{titleOf(change)}</span>
        </button>
      </th>
      <td className="rate-bars" aria-hidden>
        {rates.map((rate, at) => (
          <div key={at} className={`period-${at}`} style={{ width: `${(100 * rate) / most}%` }} />
        ))}
      </td>
      {rates.map((rate, at) => (
        <td key={at} title={glitches(change.glitches[at])}>
          {figure(rate)}
        </td>
      ))}
      <td>
        <span className={significant ? "badge warning" : "muted"}>
          {significant && (rates[1] > rates[0] ? <ArrowUp /> : <ArrowDown />)}
          {ratio === null ? "new" : ratio ? `×${+ratio.toPrecision(2)}` : "gone"}
        </span>
      </td>
      <td className={significant ? undefined : "muted"}>{p < 0.001 ? "<0.001" : figure(p)}</td>
    </tr>
  );
}
