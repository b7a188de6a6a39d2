import { Play, ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import type { Run } from "../api/client";
import { usePreview, type Intake } from "../api/data";
import { useStartJob } from "../api/jobs";
import { go } from "../state/navigation";
import { bytes } from "../ui/bytes";
import { capitalised } from "../ui/format";
import { Simulated } from "../ui/marks";
import { Notice, Refusal, Spinner } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { IntakeSummary } from "./IntakeSummary";

interface Props {
  request: Intake | null;
  kind: Intake["kind"];
  run?: Run;
  /** Where the data goes, and with which parameters. */
  children: ReactNode;
}

/** What the job would take and skip. It can be started only as it was previewed. */
export function Preview({ request, kind, run, children }: Props) {
  const [settled, isSettled] = useSettled(request, 400);
  const preview = usePreview(settled);
  const start = useStartJob();
  const report = isSettled ? preview.data : undefined;
  const download = report?.download?.bytes_left;
  const verb = kind === "update" ? `add to run ${run?.id}` : "start the run";
  return (
    <section className="panel side intake" aria-label="Preview">
      <header className="row">
        <h2>Preview</h2>
        {report?.simulated && <Simulated />}
      </header>
      <div className="side-body stack scrolls">
        <div className="stack intake-target">{children}</div>
        {!request ? (
          <Notice icon={<ScanSearch />} title="No data is chosen yet">
            <p>
              Choose strain, triggers or Gravity Spy images. You will see what is recognised, and
              what is skipped, before anything starts.
            </p>
          </Notice>
        ) : report ? (
          <IntakeSummary report={report} />
        ) : isSettled && preview.error && !preview.isFetching ? (
          <>
            <Refusal error={preview.error} />
            <div>
              <button className="button" onClick={() => void preview.refetch()}>
                Look again
              </button>
            </div>
          </>
        ) : (
          <p className="row muted" role="status">
            <Spinner /> {request.gwosc ? "Asking GWOSC what it has…" : "Looking at the files…"}
          </p>
        )}
      </div>
      <footer className="stack">
        <Refusal error={start.error} />
        <button
          className="button primary"
          disabled={!report || start.isPending}
          onClick={() =>
            start.mutate(request!, { onSuccess: (job) => go({ view: "jobs", job: job.id }) })
          }
        >
          <Play />
          {download ? `Download ${bytes(download)} and ${verb}` : capitalised(verb)}
        </button>
      </footer>
    </section>
  );
}
