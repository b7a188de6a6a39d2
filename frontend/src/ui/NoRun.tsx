import { FolderInput } from "lucide-react";
import type { ReactNode } from "react";
import { isActive, useJobs } from "../api/jobs";
import { go, openRun, usePlace } from "../state/navigation";
import { Notice } from "./Notice";

interface Props {
  icon: ReactNode;
  /** What the view is for, as a sentence. */
  children: ReactNode;
  /** Whether the catalog has other runs. */
  others?: boolean;
}

/** Stand in for a view that needs a run. */
export function NoRun({ icon, children, others }: Props) {
  const { run } = usePlace();
  const job = useJobs().data?.find(isActive);
  const title = job ? "The first run is on its way" : "There is no run yet";
  return (
    <Notice icon={icon} title={others ? `This catalog has no run ${run}` : title}>
      <p>{children}</p>
      {others ? (
        <button className="button" onClick={() => openRun(undefined)}>
          Show the current run
        </button>
      ) : job ? (
        <button className="button" onClick={() => go({ view: "jobs", job: job.id })}>
          Follow its progress
        </button>
      ) : (
        <AddDataButton />
      )}
    </Notice>
  );
}

export function AddDataButton() {
  return (
    <button className="button primary" onClick={() => go({ view: "data", own: undefined })}>
      <FolderInput /> Add data
    </button>
  );
}
