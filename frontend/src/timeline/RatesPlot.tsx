import { useMemo, useState } from "react";
import type { Group, Grouping } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { FigureButton } from "../plot/FigureButton";
import { BY_TIME, passing } from "../selection/filter";
import { count, figure, span as lengthOf } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { Brush } from "./Brush";
import { roundStep, snap } from "./clock";
import { analysed } from "./coverage";
import { useKinds } from "./kinds";
import { drawRates } from "./plots";
import { binnedRates, inAnalysedTime, type Rate } from "./rates";
import type { PlotProps } from "./Timeline";

const MOST_BINS = 32;
const MOST_LINES = 12;

/** With few glitches, the error is far from the same on both sides. */
function errorOf({ count, rate, low, high }: Rate): string {
  const [up, down, even] = [high - rate, rate - low, (high - low) / 2].map(
    (size) => +size.toPrecision(2),
  );
  return count < 20 ? `+${up} −${down}` : `± ${even}`;
}

/** Each family's glitches per analysed hour. */
export function RatesPlot({ span, bar }: PlotProps) {
  const { query, grouping } = useKinds(true);
  if (grouping && span.coverage.size) return <Rates span={span} bar={bar} kinds={grouping} />;
  return (
    <>
      {bar()}
      {grouping && span.query.data ? (
        <div className="notice">
          <p>
            A rate needs the time that was analysed, and this run does not know it. Add its segments
            with its triggers.
          </p>
        </div>
      ) : (
        <Waiting what="the rates" queries={[query, span.query]} />
      )}
    </>
  );
}

function Rates({ span, bar, kinds }: PlotProps & { kinds: Grouping }) {
  const { table, selection, filters, provenance } = useExploration();
  const [focus, setFocus] = useState<Group>();
  const { coverage, timespan, whole } = span;
  const rows = useMemo(
    () => inAnalysedTime(table, passing(selection.failed, BY_TIME), coverage),
    [table, selection, coverage],
  );
  const { start = whole[0], end = whole[1] } = filters;
  const seconds = analysed(coverage, [start, end]);
  const totals = useMemo(
    () =>
      binnedRates(table.time, rows, kinds, coverage, { start, step: end - start, count: 1 }).flat(),
    [table, rows, kinds, coverage, start, end],
  );
  const { bins, series } = useMemo(() => {
    const [from, to] = timespan.span;
    const step = roundStep((to - from) / MOST_BINS);
    const start = snap(from, step, Math.floor);
    const bins = { start, step, count: Math.ceil((to - start) / step) };
    const series = binnedRates(table.time, rows, kinds, coverage, bins)
      .map((rates, at) => ({
        at,
        rates,
        group: kinds.list[at],
        size: rates.reduce((sum, { count }) => sum + count, 0),
      }))
      .filter(({ at, size }) => size || totals[at].count)
      .sort((a, b) => totals[b.at].count - totals[a.at].count || b.size - a.size);
    return { bins, series };
  }, [table, rows, kinds, coverage, timespan, totals]);
  const drawn = useMemo(
    () => series.filter(({ group }, rank) => rank < MOST_LINES || group.key === focus?.key),
    [series, focus],
  );
  const draw = useMemo(
    () => drawRates(drawn, bins, timespan, focus),
    [drawn, bins, timespan, focus],
  );

  const perDetector = coverage.size > 1 ? ", per detector" : "";
  const how = `Bins of ${lengthOf(bins.step)}, 68% Poisson errors${perDetector}`;
  const suggestions = "A family counts the glitches that are suggested for it.";
  return (
    <>
      {bar(
        <small className="clipped" title={suggestions}>
          {how}
        </small>,
        <FigureButton
          what="the rates"
          figure={() => ({
            ...provenance,
            about: [...provenance.about, `${how}. ${suggestions}`],
            title: "Glitch rates",
            width: 900,
            height: 420,
            draw,
            groups: drawn.map(({ group }) => group),
          })}
        />,
      )}
      <div className="rates-body">
        <Brush label="Rate of each family against time" draw={draw} span={span} />
        <div
          className="rates-key scrolls"
          tabIndex={0}
          role="group"
          aria-label="Rates in the selected time"
        >
          <table className="table">
            <thead>
              <tr>
                <th>In {lengthOf(seconds)}</th>
                <th colSpan={2}>Per hour</th>
              </tr>
            </thead>
            <tbody onPointerLeave={() => setFocus(undefined)}>
              {series.map(({ group, at }) => {
                const { count: size, rate, low, high } = totals[at];
                return (
                  <tr
                    key={group.key}
                    title={`${group.title}: ${count(size)}, at ${figure(low)} to ${figure(high)} per hour`}
                    onPointerEnter={() => setFocus(group)}
                  >
                    <th scope="row" className="clipped">
                      <Swatch colour={group.colour} /> {group.title}
                    </th>
                    <td>{size ? figure(rate) : `< ${figure(high)}`}</td>
                    <td className="muted">{size > 0 && errorOf(totals[at])}</td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
      </div>
    </>
  );
}
