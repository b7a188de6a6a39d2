import { Minus, Plus } from "lucide-react";
import type { Run } from "../api/client";
import { useCutAt, type Cut } from "../api/clusters";
import { go } from "../state/navigation";
import { plural } from "../ui/format";
import { Refusal } from "../ui/Notice";

/** Go coarser or finer everywhere at once. */
export function CutControls({ run, cut }: { run: Run; cut: Cut }) {
  const cutting = useCutAt(run);
  const now = cut.items.length;
  // Not `disabled` while busy, which would take the keyboard's focus away.
  const cutAt = (clusters: number | null) => () => {
    if (cutting.isPending) return;
    go({ cluster: undefined, preview: undefined });
    cutting.mutate(clusters);
  };
  const caveat = "This replaces splits and merges; labels stay.";
  return (
    <>
      <header className="row">
        <h2>{plural(now, "cluster")}</h2>
        <div className="cut pushed" role="group" aria-label="Cut">
          <button
            className="button icon"
            aria-label="Coarser"
            title={`Coarser: one cluster fewer. ${caveat}`}
            disabled={now <= 1}
            onClick={cutAt(now - 1)}
          >
            <Minus />
          </button>
          <button
            className="button quiet"
            title={`The run's own cut, of ${plural(cut.automatic_cut, "cluster")}. ${caveat}`}
            onClick={cutAt(null)}
          >
            Automatic
          </button>
          <button
            className="button icon"
            aria-label="Finer"
            title={`Finer: one cluster more. ${caveat}`}
            disabled={now >= cut.finest_cut}
            onClick={cutAt(now + 1)}
          >
            <Plus />
          </button>
        </div>
      </header>
      <Refusal error={cutting.error} />
    </>
  );
}
