import { Circle, CircleCheck, CirclePause, CircleX, Clock } from "lucide-react";
import type { Job, Schemas } from "../api/client";
import { isActive, useJobAction } from "../api/jobs";
import { useRuns } from "../api/runs";
import { LossChart } from "../diagnostics/LossChart";
import { openRun } from "../state/navigation";
import { capitalised } from "../ui/format";
import { Fact, Simulated } from "../ui/marks";
import { Refusal, Spinner } from "../ui/Notice";
import "./jobs.css";

const STATES = {
  waiting: { tone: "", icon: <Circle /> },
  queued: { tone: "", icon: <Clock /> },
  running: { tone: "accent", icon: <Spinner /> },
  succeeded: { tone: "good", icon: <CircleCheck /> },
  failed: { tone: "bad", icon: <CircleX /> },
  cancelled: { tone: "warning", icon: <CirclePause /> },
};

export const jobTitle = (job: Job) => `Job ${job.id} · ${job.kind}`;

export function JobState({ job }: { job: Job }) {
  return <span className={`badge ${STATES[job.state].tone}`}>{capitalised(job.state)}</span>;
}

export function JobProgress({ job }: { job: Job }) {
  const action = useJobAction(job.id);
  const made = useRuns().data?.find((run) => run.id === job.run);
  const verb = isActive(job) ? "cancel" : "resume";
  const training = job.stages.find((stage) => stage.name === "train");
  const { epochs } = job.parameters;
  return (
    <section className="card stack job" aria-label="Job progress">
      <header className="row">
        <h2>{jobTitle(job)}</h2>
        <span className="row" role="status">
          <JobState job={job} />
        </span>
        {(job.kind === "demo" || made?.simulated) && <Simulated />}
        {job.state !== "succeeded" && (
          <button
            className="button pushed"
            disabled={action.isPending}
            onClick={() => action.mutate(verb)}
          >
            {capitalised(verb)}
          </button>
        )}
        {made && (
          <button
            className="button pushed"
            onClick={() => openRun(made.current ? undefined : made.id, { view: "explore" })}
          >
            Open run {made.id}
          </button>
        )}
      </header>
      {job.error && <p className="refusal">{job.error}</p>}
      <Refusal error={action.error} />
      {job.state === "queued" && <p className="muted">Waiting for a worker to be free.</p>}
      <div className="job-body">
        <ol className="stack">
          {job.stages.map((stage) => (
            <StageRow key={stage.name} stage={stage} />
          ))}
        </ol>
        {job.losses.length > 0 ? (
          <LossChart losses={job.losses} epochs={typeof epochs === "number" ? epochs : undefined} />
        ) : (
          <p className="job-no-loss muted">
            {training && job.state !== "succeeded"
              ? "The loss curve will appear after the first epoch."
              : "This job trained no model."}
          </p>
        )}
      </div>
      <details>
        <summary>Parameters</summary>
        <dl className="facts">
          {Object.entries(job.parameters).map(([name, value]) => (
            <Fact key={name} name={name}>
              {[value as string].flat().join(", ") || "–"}
            </Fact>
          ))}
        </dl>
      </details>
    </section>
  );
}

function StageRow({ stage: { title, state, done, total } }: { stage: Schemas["Stage"] }) {
  const share = state === "succeeded" ? 1 : done / Math.max(total, 1);
  const percent = Math.floor(100 * share);
  return (
    <li className={`job-stage ${state}`}>
      {STATES[state].icon}
      <span>{title}</span>
      <small>
        {state === "running" && done ? `${percent}%` : state.replace("succeeded", "done")}
      </small>
      <div role="progressbar" aria-label={title} aria-valuenow={percent}>
        <div style={{ width: `${100 * share}%` }} />
      </div>
    </li>
  );
}
