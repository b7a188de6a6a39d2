import { Telescope } from "lucide-react";
import { isActive, useJobs } from "../api/jobs";
import { Inspector } from "../glitches/Inspector";
import { JobProgress } from "../jobs/JobProgress";
import { usePlace } from "../state/navigation";
import { Notice, Waiting } from "../ui/Notice";

/** The page before any run has finished. */
export function FirstRun() {
  const { glitch } = usePlace();
  const jobs = useJobs();
  if (!jobs.data) return <Waiting what="the jobs" queries={[jobs]} />;
  const job = jobs.data.find(isActive) ?? jobs.data.at(0);
  if (!job) {
    return (
      <Notice icon={<Telescope />} title="The catalog is empty">
        <p>
          Run the pipeline on files or folders of strain, or of Gravity Spy images. This page will
          follow its progress.
        </p>
        <code className="command">glitchscope run PATH</code>
        <p>
          No data to hand? <code>glitchscope demo</code> simulates some.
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
      {glitch && <Inspector id={glitch} />}
    </>
  );
}
