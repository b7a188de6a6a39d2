import { Circle, CircleAlert, CircleCheck, CirclePause, CircleX, Clock } from "lucide-react";
import { useCanEdit } from "../account/identity";
import type { Job, Schemas } from "../api/client";
import { isActive, useJobAction, useWorkers } from "../api/jobs";
import { useRuns } from "../api/runs";
import { IntakeSummary } from "../data/IntakeSummary";
import { LossChart } from "../diagnostics/LossChart";
import { openRun } from "../state/navigation";
import { capitalised, moment, span } from "../ui/format";
import { Fact, Simulated } from "../ui/marks";
import { Refusal, Spinner } from "../ui/Notice";
import { Quoted } from "../ui/Quoted";
import "./jobs.css";

const STATES = {
  waiting: { tone: "", icon: <Circle /> },
  queued: { tone: "", icon: <Clock /> },
  running: { tone: "accent", icon: <Spinner /> },
  succeeded: { tone: "good", icon: <CircleCheck /> },
  failed: { tone: "bad", icon: <CircleX /> },
  cancelled: { tone: "warning", icon: <CirclePause /> },
};

const KINDS: Record<string, string | undefined> = {
  run: "New run",
  retrain: "Retraining",
  update: "Update",
  demo: "Demo",
};

export const jobTitle = (job: Job) => `Job ${job.id} · ${KINDS[job.kind] ?? job.kind}`;

/** Who started a job and when, and how long it took. */
export function byline({ author, created, finished }: Job): string {
  return [author, moment(created), finished && span(finished - created)]
    .filter(Boolean)
    .join(" · ");
}

export function JobState({ job }: { job: Job }) {
  return <span className={`badge ${STATES[job.state].tone}`}>{capitalised(job.state)}</span>;
}

export function JobProgress({ job }: { job: Job }) {
  const action = useJobAction(job.id);
  const canEdit = useCanEdit();
  const made = useRuns().data?.find((run) => run.id === job.run);
  const stuck = useWorkers().data?.queue.find((stage) => stage.job === job.id)?.stuck;
  const verb = isActive(job) ? "cancel" : "resume";
  const willTrain = job.state !== "succeeded" && job.stages.some(({ name }) => name === "train");
  const { epochs } = job.parameters;
  const open = (view: "explore" | "news" | "runs") =>
    openRun(made?.current ? undefined : made?.id, { view, own: undefined });
  return (
    <section className="card stack job" aria-label="Job progress">
      <header className="row">
        <h2>{jobTitle(job)}</h2>
        <span className="row" role="status">
          <JobState job={job} />
        </span>
        {job.simulated && <Simulated />}
        <small className="clipped">{byline(job)}</small>
        <div className="row pushed">
          {job.state !== "succeeded" && (
            <button
              className="button"
              disabled={!canEdit || action.isPending}
              onClick={() => action.mutate(verb)}
            >
              {capitalised(verb)}
            </button>
          )}
          {made && job.kind === "update" && (
            <button className="button" onClick={() => open("news")}>
              See what’s new
            </button>
          )}
          {made && job.kind === "retrain" && (
            <button className="button" onClick={() => open("runs")}>
              Compare
            </button>
          )}
          {made && (
            <button className="button primary" onClick={() => open("explore")}>
              Open run {made.id}
            </button>
          )}
        </div>
      </header>
      {job.error && <p className="refusal">{job.error}</p>}
      <Refusal error={action.error} />
      {stuck && isActive(job) ? (
        <p className="callout" role="alert">
          <CircleAlert />
          <span>
            <Quoted text={stuck} />
          </span>
        </p>
      ) : (
        job.state === "queued" && <p className="muted">Waiting for a worker to be free.</p>
      )}
      <div className="job-body">
        <ol className="stack">
          {job.stages.map((stage) => (
            <StageRow key={stage.name} stage={stage} />
          ))}
        </ol>
        {job.losses.length > 0 ? (
          <LossChart losses={job.losses} epochs={typeof epochs === "number" ? epochs : undefined} />
        ) : willTrain ? (
          <p className="job-no-loss muted">The loss curve will appear after the first epoch.</p>
        ) : (
          job.result && <IntakeSummary report={job.result} />
        )}
      </div>
      {job.result && (job.losses.length > 0 || willTrain) && <IntakeSummary report={job.result} />}
      <details>
        <summary>Parameters</summary>
        <dl className="facts">
          {Object.entries(job.parameters).map(([name, value]) => (
            <Fact key={name} name={name}>
              {listed([value as string].flat())}
            </Fact>
          ))}
        </dl>
      </details>
    </section>
  );
}

const MOST_LISTED = 5;

function listed(values: string[]): string {
  const more = values.length - MOST_LISTED;
  return (values.slice(0, MOST_LISTED).join(", ") || "–") + (more > 0 ? ` and ${more} more` : "");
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
