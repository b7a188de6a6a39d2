import { ListChecks } from "lucide-react";
import type { Job, Run } from "../api/client";
import { useJobs } from "../api/jobs";
import { go, usePlace } from "../state/navigation";
import { moment, span } from "../ui/format";
import { Notice, Waiting } from "../ui/Notice";
import { JobProgress, JobState, jobTitle } from "./JobProgress";
import { RetrainForm } from "./RetrainForm";

export function JobsView({ current }: { current?: Run }) {
  const place = usePlace();
  const jobs = useJobs();
  const shown = jobs.data?.find((job) => job.id === place.job) ?? jobs.data?.at(0);
  return (
    <>
      <section className="panel retrain-panel" aria-label="Retrain">
        <header className="row">
          <h2>Retrain</h2>
          {current?.has_map && <span className="muted">starting from run {current.id}</span>}
        </header>
        {current?.has_map ? (
          <RetrainForm run={current} />
        ) : (
          <p className="muted">
            {current
              ? `The current run cannot be retrained. ${current.note}`
              : "There is nothing to retrain until a first run has finished."}
          </p>
        )}
      </section>
      {!jobs.data ? (
        <Waiting what="the jobs" queries={[jobs]} />
      ) : shown ? (
        <div className="jobs scrolls">
          <JobProgress key={shown.id} job={shown} />
          <JobList jobs={jobs.data} shown={shown} />
        </div>
      ) : (
        <Notice icon={<ListChecks />} title="No jobs yet">
          <p>
            Start one with <code>glitchscope run PATH</code>, and follow it here.
          </p>
        </Notice>
      )}
    </>
  );
}

function JobList({ jobs, shown }: { jobs: Job[]; shown: Job }) {
  return (
    <section className="card stack" aria-label="Recent jobs">
      <h3>Recent jobs</h3>
      <ul className="job-list">
        {jobs.map((job) => (
          <li key={job.id}>
            <button aria-pressed={job === shown} onClick={() => go({ job: job.id })}>
              <b>{jobTitle(job)}</b>
              <JobState job={job} />
              <span>{job.run && `Run ${job.run}`}</span>
              <span>{moment(job.created)}</span>
              <span>{job.finished && span(job.finished - job.created)}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
