import { Merge, Split } from "lucide-react";
import { useState } from "react";
import type { Cluster, Schemas } from "../api/client";
import { mergeClusters, splitCluster } from "../api/clusters";
import { useEdit } from "../api/edits";
import { useExploration } from "../explore/exploration";
import { Thumbnails } from "../glitches/Thumbnail";
import { count, figure, score } from "../ui/format";
import { clusterLook, type Group } from "./groups";
import { NameForm } from "./NameForm";

/** Scans in a row of the list. */
export const SAMPLES = 5;

export function ClusterDetail({ cluster, group }: { cluster: Cluster; group: Group }) {
  const { run } = useExploration();
  return (
    <>
      <NameForm cluster={cluster} members={group.members} />
      <section aria-label="Typical members">
        <small>Typical</small>
        <Thumbnails ids={cluster.typical.slice(0, SAMPLES)} run={run.id} />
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
      <Reshape cluster={cluster} />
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

function Reshape({ cluster }: { cluster: Cluster }) {
  const { cut } = useExploration();
  const { allowed, busy, apply } = useEdit();
  const [chosen, setChosen] = useState(0);
  const others = cut.items.filter(({ id }) => id !== cluster.id);
  const partner = others.find(({ id }) => id === chosen);
  if (!allowed) return null;
  return (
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
        <button
          className="button primary"
          disabled={busy}
          onClick={() => void apply(mergeClusters([cluster.id, partner.id]), cut.revision)}
        >
          <Merge /> Merge
        </button>
      ) : (
        <button
          className="button"
          disabled={busy || !cluster.can_split}
          title={cluster.can_split ? "Split where it holds together least" : "Too small to split"}
          onClick={() => void apply(splitCluster(cluster.id), cut.revision)}
        >
          <Split /> Split
        </button>
      )}
    </div>
  );
}
