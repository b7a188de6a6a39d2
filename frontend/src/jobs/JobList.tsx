import { useState } from "react";
import type { Job } from "../api/client";
import { go } from "../state/navigation";
import { count } from "../ui/format";
import { byline, JobState, jobTitle } from "./JobProgress";

interface Props {
  jobs: Job[];
  shown?: Job;
  /** How many updates were asked for, and how many other jobs. */
  limit: number;
  onLimit: (limit: number) => void;
}

const FEW = 3;
const MOST = 1000;

/** Updates have a short list of their own, in which only those that succeeded are folded away. */
export function JobList({ jobs, shown, limit, onLimit }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  const updates = jobs.filter(({ kind }) => kind === "update");
  const others = jobs.filter(({ kind }) => kind !== "update");
  const notable = updates.filter(
    (job, at) => unfolded || at < FEW || job.state !== "succeeded" || job === shown,
  );
  const older = (list: Job[]) =>
    list.length >= limit &&
    limit < MOST && (
      <button className="button quiet" onClick={() => onLimit(Math.min(MOST, 3 * limit))}>
        Show older
      </button>
    );
  return (
    <section className="panel side job-list" aria-label="Recent jobs">
      <header className="row">
        <h2>Jobs</h2>
      </header>
      <div className="side-body stack scrolls">
        <Rows title="Runs and retraining" jobs={others} shown={shown} />
        {older(others)}
        <Rows title="Updates" jobs={notable} shown={shown} />
        {notable.length < updates.length ? (
          <button className="button quiet" onClick={() => setUnfolded(true)}>
            Show more that succeeded
          </button>
        ) : (
          older(updates)
        )}
      </div>
    </section>
  );
}

function Rows({ title, jobs, shown }: { title: string; jobs: Job[]; shown?: Job }) {
  if (!jobs.length) return null;
  return (
    <>
      <h3 className="caption">{title}</h3>
      <ul className="picks" aria-label={title}>
        {jobs.map((job) => (
          <li key={job.id}>
            <button aria-pressed={job === shown} onClick={() => go({ job: job.id })}>
              <span className="row">
                <b>{jobTitle(job)}</b>
                <span className="pushed">
                  {job.state === "succeeded" ? outcome(job) : <JobState job={job} />}
                </span>
              </span>
              <small className="clipped">{byline(job)}</small>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function outcome({ kind, run, result }: Job) {
  const added = result?.glitches ? `+${count(result.glitches)}` : "nothing new";
  return <span className="muted figures">{kind === "update" ? added : run && `Run ${run}`}</span>;
}
