import { Telescope } from "lucide-react";
import { isActive, useJobs } from "../api/jobs";
import { Inspector } from "../glitches/Inspector";
import { TimeInspector } from "../glitches/TimeInspector";
import { JobProgress } from "../jobs/JobProgress";
import { go, usePlace } from "../state/navigation";
import { Notice, Waiting } from "../ui/Notice";

/** The page before any run has finished. */
export function FirstRun() {
  const { glitch, at, at_ifo } = usePlace();
  const jobs = useJobs();
  if (!jobs.data) return <Waiting what="the jobs" queries={[jobs]} />;
  const job = jobs.data.find(isActive) ?? jobs.data.at(0);
  if (!job) {
    return (
      <Notice icon={<Telescope />} title="The catalog is empty">
        <p>
          Give it strain, triggers or Gravity Spy images. This page will follow its progress as it
          finds the glitches and maps them.
        </p>
        <button className="button primary" onClick={() => go({ view: "data" })}>
          Add data
        </button>
        <p>
          From a terminal, use <code>glitchscope run PATH</code>. No data to hand?{" "}
          <code>glitchscope demo</code> simulates some.
        </p>
      </Notice>
    );
  }
  const stopped = job.state === "failed" || job.state === "cancelled";
  return (
    <>
      <div className="first-run scrolls">
        <div className="stack">
          <h2>{stopped ? "The first run has stopped" : "The first run is on its way"}</h2>
          <p className="muted">
            {stopped
              ? "Resume it to carry on from where it got to."
              : "Its glitches will appear here by themselves when it is done."}
          </p>
          <JobProgress job={job} />
        </div>
      </div>
      {at === undefined ? (
        glitch && <Inspector id={glitch} />
      ) : (
        <TimeInspector gps={at} ifo={at_ifo} />
      )}
    </>
  );
}
