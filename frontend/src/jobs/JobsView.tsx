import { ListChecks } from "lucide-react";
import { useState } from "react";
import type { Job, Run } from "../api/client";
import { isActive, JOBS_AT_FIRST, useJob, useJobs } from "../api/jobs";
import { usePlace } from "../state/navigation";
import { AddDataButton } from "../ui/NoRun";
import { Notice, Waiting } from "../ui/Notice";
import { JobList } from "./JobList";
import { JobProgress } from "./JobProgress";
import { Workers } from "./Workers";

export function JobsView({ current }: { current?: Run }) {
  const place = usePlace();
  const [limit, setLimit] = useState(JOBS_AT_FIRST);
  const query = useJobs({ limit });
  const jobs = query.data;
  if (!jobs) return <Waiting what="the jobs" queries={[query]} />;
  const shown = place.job ? jobs.find(({ id }) => id === place.job) : foremost(jobs);
  return (
    <>
      {jobs.length > 0 && <JobList {...{ jobs, shown, limit }} onLimit={setLimit} />}
      <div className="cards scrolls">
        {shown ? (
          <JobProgress key={shown.id} job={shown} />
        ) : place.job ? (
          <OldJob id={place.job} />
        ) : (
          <Notice icon={<ListChecks />} title="No jobs yet">
            <p>
              {current ? "Add data or retrain" : "Add data"}, here or from the command line, and
              this view follows the job.
            </p>
            <AddDataButton />
          </Notice>
        )}
        <Workers />
      </div>
    </>
  );
}

/** The job to show if none was chosen. Updates come every few seconds, so they go last. */
function foremost(jobs: Job[]): Job | undefined {
  const large = jobs.filter(({ kind }) => kind !== "update");
  return large.find(isActive) ?? large.at(0) ?? jobs.at(0);
}

function OldJob({ id }: { id: number }) {
  const job = useJob(id);
  return job.data ? <JobProgress job={job.data} /> : <Waiting what={`job ${id}`} queries={[job]} />;
}
