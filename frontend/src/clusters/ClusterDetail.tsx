import { Merge, Split } from "lucide-react";
import { useId, useState, type FormEvent } from "react";
import type { Cluster, Run, Schemas } from "../api/client";
import { useFamilies, useMergeClusters, useNameCluster, useSplitCluster } from "../api/clusters";
import { Thumbnails } from "../glitches/Thumbnail";
import { go } from "../state/navigation";
import { count, figure, score } from "../ui/format";
import { Refusal } from "../ui/Notice";
import { clusterLook } from "./groups";

/** Scans in a row of the list. */
export const SAMPLES = 5;

interface Props {
  cluster: Cluster;
  all: Cluster[];
}

export function ClusterDetail({ run, cluster, all }: Props & { run: Run }) {
  return (
    <>
      <NameForm cluster={cluster} />
      <section aria-label="Typical members">
        <small>Typical</small>
        <Thumbnails ids={cluster.typical.slice(0, 2 * SAMPLES)} run={run.id} />
      </section>
      <section aria-label="Borderline members">
        <small>Borderline</small>
        <Thumbnails ids={cluster.borderline.slice(0, SAMPLES)} run={run.id} />
      </section>
      <table className="table ranges">
        {cluster.snr && (
          <thead>
            <tr>
              <td />
              <th>5%</th>
              <th>Median</th>
              <th>95%</th>
            </tr>
          </thead>
        )}
        <tbody>
          <RangeRow name="Frequency (Hz)" range={cluster.frequency} />
          <RangeRow name="Duration (s)" range={cluster.duration} />
          <RangeRow name="SNR" range={cluster.snr} />
          <tr title="1 if other seeds find exactly this cluster again">
            <th>Stability across seeds</th>
            <td colSpan={3}>{score(cluster.stability)}</td>
          </tr>
        </tbody>
      </table>
      <Reshape cluster={cluster} all={all} />
    </>
  );
}

function RangeRow({ name, range }: { name: string; range: Schemas["Range"] | null }) {
  return (
    range && (
      <tr>
        <th>{name}</th>
        <td>{figure(range.low)}</td>
        <td>{figure(range.median)}</td>
        <td>{figure(range.high)}</td>
      </tr>
    )
  );
}

function NameForm({ cluster }: { cluster: Cluster }) {
  const [draft, setDraft] = useState<string>();
  const naming = useNameCluster(cluster.id);
  const families = useFamilies().data ?? [];
  const list = useId();
  const saved = cluster.name ?? "";
  const name = draft ?? saved;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    naming.mutate(name, { onSuccess: () => setDraft(undefined) });
  };
  return (
    <>
      <form className="row" onSubmit={submit}>
        <input
          className="field"
          aria-label="Family name"
          placeholder="Name this family"
          autoComplete="off"
          maxLength={100}
          list={list}
          value={name}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && setDraft(undefined)}
        />
        <datalist id={list}>
          {families.map((family) => (
            <option key={family.id} value={family.name} />
          ))}
        </datalist>
        <button
          className={name.trim() === saved ? "button" : "button primary"}
          disabled={name.trim() === saved || naming.isPending}
          title={`Label all ${count(cluster.size)} members`}
        >
          Save
        </button>
      </form>
      <Refusal error={naming.error} />
    </>
  );
}

function Reshape({ cluster, all }: Props) {
  const [chosen, setChosen] = useState(0);
  const split = useSplitCluster(cluster.id);
  const merge = useMergeClusters();
  const others = all.filter(({ id }) => id !== cluster.id);
  const partner = others.find(({ id }) => id === chosen);
  const busy = split.isPending || merge.isPending;

  // This entry is gone by the time the change lands, and `mutate` drops its callbacks with it.
  // A refusal is shown from the mutation's own state.
  const mergeAndOpen = (other: Cluster) =>
    void merge.mutateAsync([cluster.id, other.id]).then(
      ({ items }) =>
        go({
          cluster: items
            .filter(({ id }) => !all.some((old) => old.id === id))
            .slice(0, 1)
            .map(({ id }) => id),
        }),
      () => {},
    );
  const splitAndClose = () =>
    void split.mutateAsync().then(
      () => go({ cluster: undefined }),
      () => {},
    );

  return (
    <>
      <div className="row">
        <select
          className="field"
          aria-label="Merge with"
          disabled={!others.length}
          value={partner?.id ?? 0}
          onChange={(event) => setChosen(+event.target.value)}
        >
          <option value={0}>Merge with…</option>
          {others.map((other) => (
            <option key={other.id} value={other.id}>
              {clusterLook(other).title} ({count(other.size)})
            </option>
          ))}
        </select>
        {partner ? (
          <button className="button primary" disabled={busy} onClick={() => mergeAndOpen(partner)}>
            <Merge /> Merge
          </button>
        ) : (
          <button
            className="button"
            disabled={busy || !cluster.can_split}
            title={cluster.can_split ? "Split where it holds together least" : "Too small to split"}
            onClick={splitAndClose}
          >
            <Split /> Split
          </button>
        )}
      </div>
      <Refusal error={split.error ?? merge.error} />
    </>
  );
}
