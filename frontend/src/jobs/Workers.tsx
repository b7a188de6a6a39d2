import { CircleAlert } from "lucide-react";
import type { Schemas } from "../api/client";
import { useWorkers } from "../api/jobs";
import { go } from "../state/navigation";
import { count, plural } from "../ui/format";
import { Waiting } from "../ui/Notice";

const MOST_QUEUED = 12;

export function Workers() {
  const query = useWorkers();
  const { data } = query;
  return (
    <section className="card stack" aria-label="Workers">
      <h2>{data?.items.length ? plural(data.items.length, "worker") : "Workers"}</h2>
      {!data ? (
        <Waiting what="the workers" queries={[query]} />
      ) : data.items.length ? (
        <WorkerTable workers={data.items} />
      ) : (
        <p className="callout">
          <CircleAlert />
          <span>
            No worker is running, so jobs will wait. One may be starting; if not, start one with{" "}
            <code>glitchscope worker</code>.
          </span>
        </p>
      )}
      {data && data.queue.length > 0 && <QueueTable queue={data.queue} />}
    </section>
  );
}

function WorkerTable({ workers }: { workers: Schemas["WorkerRecord"][] }) {
  return (
    <table className="table listing" aria-label="Workers">
      <thead>
        <tr>
          <th>Host and process</th>
          <th>Device</th>
          <th>Takes</th>
          <th>Version</th>
          <th>Doing</th>
        </tr>
      </thead>
      <tbody>
        {workers.map(({ name, device, queues, only_job: only, version, running }) => (
          <tr key={name}>
            <th scope="row" className="wrapping">
              {name}
            </th>
            <td className="wrapping">{device ?? <span className="muted">Not known yet</span>}</td>
            <td>{only ? `Job ${only} only` : queues.join(", ")}</td>
            <td>{version}</td>
            <td>
              {running.map(({ job, title }, at) => (
                <div key={at}>
                  Job {job}: {title}
                </div>
              ))}
              {!running.length && <span className="badge">Idle</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function QueueTable({ queue }: { queue: Schemas["QueuedStage"][] }) {
  const more = queue.length - MOST_QUEUED;
  return (
    <>
      <h3>Queue</h3>
      <table className="table listing" aria-label="Queue">
        <thead>
          <tr>
            <th>Job</th>
            <th>Stage</th>
            <th>Needs</th>
            <th>Tasks</th>
          </tr>
        </thead>
        <tbody>
          {queue.slice(0, MOST_QUEUED).map(({ job, title, queue, queued, running, stuck }) => (
            <tr key={`${job} ${title}`}>
              <th scope="row">
                <button className="link" onClick={() => go({ job })}>
                  Job {job}
                </button>
              </th>
              <td className="wrapping">
                {title} {stuck && <span className="badge warning">No worker can take it</span>}
              </td>
              <td>{queue}</td>
              <td>
                {count(running)} running, {count(queued)} waiting
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more > 0 && <small>And {plural(more, "later job")}.</small>}
    </>
  );
}
