import { Minus, Plus } from "lucide-react";
import { cutAt } from "../api/clusters";
import { useEdit } from "../api/edits";
import { useExploration } from "../explore/exploration";
import { go } from "../state/navigation";
import { plural } from "../ui/format";

/** Go coarser or finer everywhere at once. */
export function CutControls() {
  const { run, cut } = useExploration();
  const { allowed, busy, apply } = useEdit();
  const now = cut.items.length;
  // Not `disabled` while busy, which would take the keyboard's focus away.
  const cutTo = (clusters: number | null) => () => {
    if (busy) return;
    go({ preview: undefined });
    void apply(cutAt(run, clusters), cut.revision);
  };
  const caveat = "This replaces splits and merges; labels stay.";
  return (
    <div className="list-heading row">
      <h2>{plural(now, "cluster")}</h2>
      <div className="cut pushed" role="group" aria-label="Cut" hidden={!allowed}>
        <button
          className="button icon"
          aria-label="Coarser"
          title={`Coarser: one cluster fewer. ${caveat}`}
          disabled={now <= 1}
          onClick={cutTo(now - 1)}
        >
          <Minus />
        </button>
        <button
          className="button quiet"
          title={`The run's own cut, of ${plural(cut.automatic_cut, "cluster")}. ${caveat}`}
          onClick={cutTo(null)}
        >
          Automatic
        </button>
        <button
          className="button icon"
          aria-label="Finer"
          title={`Finer: one cluster more. ${caveat}`}
          disabled={now >= cut.finest_cut}
          onClick={cutTo(now + 1)}
        >
          <Plus />
        </button>
      </div>
    </div>
  );
}
