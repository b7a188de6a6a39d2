import { Merge } from "lucide-react";
import { useMemo } from "react";
import { mergeClusters } from "../api/clusters";
import { useEdit } from "../api/edits";
import { useExploration } from "../explore/exploration";
import { Thumbnails } from "../glitches/Thumbnail";
import { BY_CLUSTER, passing } from "../selection/filter";
import { chooseCluster } from "../state/filtering";
import { useKeys } from "../ui/keys";
import { ClusterDetail, SAMPLES } from "./ClusterDetail";
import { CutControls } from "./CutControls";
import { Entry } from "./Entry";
import { OUTLIERS, spread, tally } from "./groups";

export function ClusterList() {
  const { run, cut, table, clusters, filters, selection } = useExploration();
  const chosen = filters.cluster ?? [];
  const counts = useMemo(
    () => tally(clusters, passing(selection.failed, BY_CLUSTER)),
    [clusters, selection],
  );
  const strays = useMemo(() => {
    const members = clusters.list.at(-1)!.members.filter((row) => table.hasScan[row]);
    return spread(members, 3 * SAMPLES).map((row) => table.id[row]);
  }, [clusters, table]);

  const keys = [...clusters.groups.keys()];
  const step = (by: number) => {
    const at = keys.indexOf(chosen[0]);
    chooseCluster(keys.at(at < 0 ? Math.min(by, 0) : (at + by) % keys.length)!);
  };
  useKeys({ "[": () => step(-1), "]": () => step(1) });

  return (
    <>
      <CutControls />
      <ul className="scrolls">
        {clusters.list.map((group, at) => {
          const cluster = cut.items.at(at);
          const open = chosen.length === 1 && chosen[0] === group.key;
          return (
            group.members.length > 0 && (
              <Entry
                key={group.key}
                group={group}
                passing={counts[at]}
                chosen={chosen.includes(group.key)}
                aside={cluster?.name && <small>{cluster.id}</small>}
                onChoose={(more) => chooseCluster(group.key, more)}
              >
                {!open ? (
                  <Thumbnails
                    ids={(cluster?.typical ?? strays).slice(0, SAMPLES)}
                    run={run.id}
                    quiet
                  />
                ) : cluster ? (
                  <ClusterDetail cluster={cluster} group={group} />
                ) : (
                  <>
                    <p className="muted">These fit in no cluster. A new family may begin here.</p>
                    <Thumbnails ids={strays} run={run.id} />
                  </>
                )}
              </Entry>
            )
          );
        })}
      </ul>
      <MergeBar ids={chosen.filter((key) => key !== OUTLIERS && clusters.groups.has(key))} />
    </>
  );
}

function MergeBar({ ids }: { ids: number[] }) {
  const { cut } = useExploration();
  const { allowed, busy, apply } = useEdit();
  if (ids.length < 2 || !allowed) return null;
  return (
    <footer className="merge-bar">
      <button
        className="button"
        disabled={busy}
        onClick={() => void apply(mergeClusters(ids), cut.revision)}
      >
        <Merge /> Merge these {ids.length} clusters
      </button>
    </footer>
  );
}
