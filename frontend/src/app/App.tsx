import { CircleAlert, Unplug } from "lucide-react";
import { useLayoutEffect } from "react";
import type { Run } from "../api/client";
import { useHealth, useRuns } from "../api/runs";
import { EditNotices } from "../curation/EditNotices";
import { DataView } from "../data/DataView";
import { Workspace } from "../explore/Workspace";
import { JobsView } from "../jobs/JobsView";
import { NewsView } from "../news/NewsView";
import { ReviewView } from "../review/ReviewView";
import { RunsView } from "../runs/RunsView";
import { follow, openRun, usePlace } from "../state/navigation";
import { Notice, Waiting } from "../ui/Notice";
import { Failsafe } from "./Failsafe";
import { FirstRun } from "./FirstRun";
import { Header } from "./Header";
import "./app.css";

export function App() {
  const place = usePlace();
  const health = useHealth();
  const runs = useRuns();
  const run = runs.data?.find((run) => (place.run ? run.id === place.run : run.current));
  const current = runs.data?.find((run) => run.current)?.id;
  useLayoutEffect(() => {
    if (current) follow(current);
  }, [current, place.run]);
  return (
    <div className="app">
      <Header runs={runs.data ?? []} run={run} />
      {health.isError && (
        <div className="banner" role="alert">
          <Unplug />
          <p>
            <b>The server is not answering.</b> Start it again with <code>glitchscope serve</code>{" "}
            or <code>glitchscope demo</code>, and this page will reconnect by itself.
          </p>
        </div>
      )}
      <main>
        {runs.data ? (
          <Failsafe key={place.view === "diagnostics" ? "explore" : place.view}>
            <View runs={runs.data} run={run} />
          </Failsafe>
        ) : (
          <Waiting what="the catalog" queries={[runs]} />
        )}
      </main>
      <EditNotices />
    </div>
  );
}

function View({ runs, run }: { runs: Run[]; run?: Run }) {
  const place = usePlace();
  if (place.view === "jobs") return <JobsView current={runs.find((run) => run.current)} />;
  if (place.view === "data") return <DataView runs={runs} run={run} />;
  if (place.view === "runs") return <RunsView runs={runs} run={run} />;
  if (place.view === "news") return <NewsView runs={runs} run={run} />;
  if (place.view === "review") return <ReviewView runs={runs} run={run} />;
  if (run) return <Workspace key={run.id} run={run} />;
  if (!runs.length) return <FirstRun />;
  return (
    <Notice icon={<CircleAlert />} title={`This catalog has no run ${place.run}`}>
      <p>The link may be for another catalog.</p>
      <button className="button" onClick={() => openRun(undefined, { glitch: undefined })}>
        Show the current run
      </button>
    </Notice>
  );
}
