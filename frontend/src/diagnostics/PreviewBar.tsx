import { useCanEdit } from "../account/identity";
import type { Run } from "../api/client";
import { METHODS, type Sweep } from "../api/diagnostics";
import { useStartJob } from "../api/jobs";
import { go, openRun } from "../state/navigation";
import { Refusal } from "../ui/Notice";

interface Props {
  run: Run;
  preview: Sweep;
  /** Why the preview could not be loaded. */
  error: Error | null;
}

/** Says that the cloud's colours are not the run's own, and offers to make them so. */
export function PreviewBar({ run, preview: { method, k }, error }: Props) {
  const retrain = useStartJob();
  const canEdit = useCanEdit();
  const keep = () =>
    retrain.mutate(
      { kind: "retrain", redo: "clusters", cluster_space: "map", clustering: method, k },
      { onSuccess: (job) => openRun(undefined, { view: "jobs", job: job.id }) },
    );
  return (
    <section className="preview" aria-label="Preview">
      <div className="row wraps">
        <span className="badge accent">Preview</span>
        <b>
          {METHODS[method]}, k = {k}
        </b>
        <div className="row pushed">
          <button className="button quiet" onClick={() => go({ preview: undefined })}>
            Discard
          </button>
          <button
            className="button primary"
            disabled={!canEdit || !run.current || retrain.isPending || error !== null}
            title={
              run.current
                ? "Make a new run with this clustering, on the same model and map"
                : "Only the current run can be clustered again"
            }
            onClick={keep}
          >
            Keep this clustering
          </button>
        </div>
      </div>
      <Refusal error={error ?? retrain.error} />
    </section>
  );
}
