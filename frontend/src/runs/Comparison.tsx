import type { Run, Schemas } from "../api/client";
import { useComparison } from "../api/lineage";
import { paletteColour } from "../clusters/palette";
import { explore, useParameter } from "../state/navigation";
import { capitalised, count, glitches } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";

type Change = Schemas["Change"];

const OUTCOMES: Record<Change["outcome"], { tone: string; about: string }> = {
  new: { tone: "accent", about: "No earlier cluster gave it many of its glitches" },
  split: { tone: "warning", about: "One cluster became several" },
  merged: { tone: "warning", about: "Several clusters became one" },
  regrouped: { tone: "warning", about: "Split and merged at once" },
  gone: { tone: "bad", about: "Its glitches are scattered, outliers, or not in the later run" },
  kept: { tone: "good", about: "Much the same glitches" },
};

/** `runs` are those with clusters, the newest first. */
export function Comparison({ runs, shown }: { runs: Run[]; shown: Run }) {
  const [laterId, setLater] = useParameter("runs.later");
  const [earlierId, setEarlier] = useParameter("runs.earlier");
  const find = (among: Run[], id: unknown) => among.find((run) => String(run.id) === String(id));
  const later = find(runs, laterId) ?? find(runs.slice(0, -1), shown.id) ?? runs.at(0);
  const others = runs.filter((run) => run !== later);
  const earlier =
    find(others, earlierId) ??
    find(others, later?.parent) ??
    others.find(({ id }) => id < later!.id) ??
    others.at(0);
  const picker = (label: string, among: Run[], run: Run, choose: (id: string) => void) => (
    <select
      className="field"
      aria-label={label}
      value={run.id}
      onChange={(event) => choose(event.target.value)}
    >
      {among.map(({ id }) => (
        <option key={id} value={id}>
          Run {id}
        </option>
      ))}
    </select>
  );
  return (
    <section className="card stack" aria-label="Comparison">
      <header className="row">
        <h2>What became of the families</h2>
        {earlier && later && (
          <div className="row pushed">
            {picker("Earlier run", others, earlier, setEarlier)}
            <span className="muted">to</span>
            {picker("Later run", runs, later, setLater)}
          </div>
        )}
      </header>
      {earlier && later ? (
        <Changes earlier={earlier} later={later} />
      ) : (
        <p className="muted">
          Once you have retrained, this shows which were kept, split or merged, and which are new.
        </p>
      )}
    </section>
  );
}

function Changes({ earlier, later }: { earlier: Run; later: Run }) {
  const query = useComparison(earlier, later);
  const changes = query.data;
  if (!changes) return <Waiting what="the comparison" queries={[query]} />;
  const tally = Object.keys(OUTCOMES).flatMap((name) => {
    const found = changes.filter(({ outcome }) => outcome === name).length;
    return found ? `${found} ${name}` : [];
  });
  return (
    <>
      <p className="muted">{tally.join(", ")}. Click a cluster to see it in its run.</p>
      <ul className="changes">
        {changes.map((change) => (
          <li key={[...change.earlier, ...change.later].map(({ cluster }) => cluster).join()}>
            <span
              className={`badge ${OUTCOMES[change.outcome].tone}`}
              title={OUTCOMES[change.outcome].about}
            >
              {capitalised(change.outcome)}
            </span>
            <Parts run={earlier} parts={change.earlier} />
            <Flows change={change} />
            <Parts run={later} parts={change.later} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Parts({ run, parts }: { run: Run; parts: Change["earlier"] }) {
  return (
    <div role="group" aria-label={`In run ${run.id}`}>
      {!parts.length && <span className="muted">Not in run {run.id}</span>}
      {parts.map(({ cluster, name, colour, size }) => (
        <button
          key={cluster}
          className="row"
          onClick={() => explore({ run: run.current ? undefined : run.id, cluster: [cluster] })}
        >
          <Swatch colour={paletteColour(colour)} />
          <span className="clipped">{name ?? `Cluster ${cluster}`}</span>
          <span className="muted figures pushed">{count(size)}</span>
        </button>
      ))}
    </div>
  );
}

/** Ribbons as wide as their share of this change, so that a rare family's are as legible as any. */
function Flows({ change: { earlier, later, flows } }: { change: Change }) {
  const rows = Math.max(earlier.length, later.length);
  const most = Math.max(...[...earlier, ...later].map(({ size }) => size));
  const height = (parts: Change["earlier"], id: number) =>
    (rows - parts.length) / 2 + parts.findIndex(({ cluster }) => cluster === id) + 0.5;
  return (
    <svg viewBox={`0 0 2 ${rows}`} preserveAspectRatio="none" aria-hidden>
      {flows.map((flow) => {
        const [from, to] = [height(earlier, flow.earlier), height(later, flow.later)];
        const half = Math.max(0.03, (0.28 * flow.glitches) / most);
        const [a, b, c, d] = [from - half, to - half, to + half, from + half];
        const [parts, id] = later.length > 1 ? [later, flow.later] : [earlier, flow.earlier];
        return (
          <path
            key={`${flow.earlier}-${flow.later}`}
            d={`M0 ${a} C1 ${a} 1 ${b} 2 ${b} V${c} C1 ${c} 1 ${d} 0 ${d} Z`}
            fill={paletteColour(parts.find(({ cluster }) => cluster === id)!.colour)}
          >
            <title>{glitches(flow.glitches)}</title>
          </path>
        );
      })}
    </svg>
  );
}
