import { CircleCheck, Trash2 } from "lucide-react";
import { useState } from "react";
import { useCanEdit, useRole } from "../account/identity";
import type { Run } from "../api/client";
import { useDeleteRun, useMakeCurrent } from "../api/lineage";
import { labelOf, type Values } from "../jobs/fields";
import { currentPlace, openRun } from "../state/navigation";
import { bytes } from "../ui/bytes";
import { Dialog } from "../ui/Dialog";
import { count, moment, span } from "../ui/format";
import { Simulated } from "../ui/marks";
import { Refusal } from "../ui/Notice";

export function RunList({ runs }: { runs: Run[] }) {
  const canEdit = useCanEdit();
  const isAdmin = useRole() === "admin";
  const makeCurrent = useMakeCurrent();
  const remove = useDeleteRun();
  const [doomed, setDoomed] = useState<Run>();
  const confirm = (run: Run) => {
    if (currentPlace().run === run.id) openRun(undefined);
    remove.mutate(run, { onSuccess: () => setDoomed(undefined) });
  };
  return (
    <section className="card stack" aria-label="Runs">
      <header>
        <h2>Runs</h2>
        <p className="muted">
          The current run takes new data and answers for everyone. All runs share the labels.
        </p>
      </header>
      <Refusal error={makeCurrent.error} />
      {remove.data && (
        <p className="callout good" role="status">
          <CircleCheck /> Deleted run {remove.variables.id}, which freed{" "}
          {bytes(remove.data.freed_bytes)}. Its labels are kept.
        </p>
      )}
      <ul className="run-list">
        {runs.map((run) => (
          <li key={run.id} aria-label={`Run ${run.id}`}>
            <div className="breaks">
              <h3 className="row">
                Run {run.id}
                {run.current && <span className="badge accent">Current</span>}
                {run.simulated && <Simulated />}
              </h3>
              <small>{origin(run, runs)}</small>
            </div>
            <div>
              {count(run.glitches)} glitches
              <small>{extent(run)}</small>
            </div>
            <div className="actions">
              {!run.current && (
                <button
                  className="button"
                  disabled={!canEdit || makeCurrent.isPending}
                  onClick={() =>
                    makeCurrent.mutate(run.id, { onSuccess: () => openRun(undefined) })
                  }
                >
                  Make current
                </button>
              )}
              <button
                className="button"
                onClick={() => openRun(run.current ? undefined : run.id, { view: "explore" })}
              >
                Open
              </button>
              {isAdmin && (
                <button
                  className="button icon"
                  aria-label={`Delete run ${run.id}`}
                  title={run.current ? "Make another run current first" : `Delete run ${run.id}`}
                  disabled={run.current}
                  onClick={() => {
                    remove.reset();
                    setDoomed(run);
                  }}
                >
                  <Trash2 />
                </button>
              )}
            </div>
          </li>
        ))}
      </ul>
      {doomed && (
        <Dialog title={`Delete run ${doomed.id}?`} onClose={() => setDoomed(undefined)}>
          <p>
            <b>What goes:</b> its clusters, and its model, map and scans unless another run uses
            them. This cannot be undone.
          </p>
          <p>
            <b>What is kept:</b> its glitches, every label, the families and their history, and your
            own data files.
          </p>
          <Refusal error={remove.error} />
          <div className="actions">
            <button className="button quiet" onClick={() => setDoomed(undefined)}>
              Cancel
            </button>
            <button
              className="button danger"
              disabled={remove.isPending}
              onClick={() => confirm(doomed)}
            >
              Delete run {doomed.id}
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}

/** When a run was made, and from what: its data, or its parent and what was changed. */
function origin(run: Run, runs: Run[]): string {
  const when = run.completed ? `${moment(run.completed)} · ` : "";
  const { recipe } = run.parameters;
  if (!run.has_map) return `${when}from ${run.source}, with no map`;
  if (!run.parent) return `${when}from ${run.source}, by the ${recipe} recipe`;
  const before: Values | undefined = runs.find(({ id }) => id === run.parent)?.parameters;
  const changes = Object.entries(run.parameters)
    .filter(([name, value]) => before && value !== before[name])
    .map(([name, value]) => `${labelOf(name)}: ${value ?? "none"}`);
  const told = before && before.recipe !== recipe ? [`Recipe: ${recipe}`] : changes;
  return [`${when}from run ${run.parent}`, ...told].join(" · ");
}

function extent({ detectors, analysed_seconds: seconds, added }: Run): string {
  const parts = [detectors.join(", "), seconds && span(seconds), added && `${count(added)} added`];
  return parts.filter(Boolean).join(" · ");
}
