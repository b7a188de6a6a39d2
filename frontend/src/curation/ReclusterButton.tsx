import { Shapes } from "lucide-react";
import { useState, type FormEvent } from "react";
import { recluster } from "../api/clusters";
import { useEdit } from "../api/edits";
import { useExploration } from "../explore/exploration";
import { idsOf } from "../selection/table";
import { go } from "../state/navigation";
import { Dialog } from "../ui/Dialog";
import { TextField, typed } from "../ui/fields";
import { glitches } from "../ui/format";
import { Refusal, Spinner } from "../ui/Notice";

export function ReclusterButton() {
  const { run, cut, table, selection } = useExploration();
  const { allowed, busy, error, apply } = useEdit({ quiet: true });
  const [asked, setAsked] = useState<{ ids: number[]; revision: number }>();
  if (!allowed) return null;

  const submit = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const clusters = +typed(event.currentTarget, "clusters") || null;
    if (!(await apply(recluster(run, asked!.ids, clusters), asked!.revision))) return;
    setAsked(undefined);
    go({ colour: "cluster", list: "clusters" });
  };
  return (
    <>
      <button
        className="button quiet pushed"
        disabled={!selection.rows.length}
        onClick={() => setAsked({ ids: idsOf(table, selection.rows), revision: cut.revision })}
      >
        <Shapes /> Re-cluster
      </button>
      {asked && (
        <Dialog
          title={`Re-cluster ${glitches(asked.ids.length)}`}
          onClose={() => setAsked(undefined)}
        >
          <form className="stack" onSubmit={(event) => void submit(event)}>
            <p className="muted">
              They leave their clusters for new ones, found among themselves alone. Labels stay, and
              it can be undone.
            </p>
            <TextField
              label="Number of clusters"
              hint="Left empty, it is chosen from the data. Give 1 to make them one cluster."
              name="clusters"
              type="number"
              min={1}
              max={100}
              placeholder="Automatic"
            />
            <Refusal error={error} />
            <div className="actions">
              <button className="button primary" disabled={busy}>
                {busy && <Spinner />} Find clusters
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </>
  );
}
