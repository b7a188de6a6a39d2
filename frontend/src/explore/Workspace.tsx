import { ChartNoAxesColumn } from "lucide-react";
import { useMemo } from "react";
import type { Run } from "../api/client";
import { useCut, type Cut } from "../api/clusters";
import { usePoints, type Points } from "../api/runs";
import { ClusterList } from "../clusters/ClusterList";
import { groupByCluster } from "../clusters/groups";
import { DiagnosticsView } from "../diagnostics/DiagnosticsView";
import { Inspector } from "../glitches/Inspector";
import { go, usePlace } from "../state/navigation";
import { Notice, Waiting } from "../ui/Notice";
import { RunSummary } from "./RunSummary";
import { Stage } from "./Stage";
import "./explore.css";

/** Explore and Diagnostics, which share one cloud so that it keeps its camera between them. */
export function Workspace({ run }: { run: Run }) {
  const { view } = usePlace();
  const points = usePoints(run);
  const cut = useCut(run);
  if (view === "diagnostics" && !run.has_map) {
    return (
      <Notice icon={<ChartNoAxesColumn />} title="This run has no diagnostics">
        <p>{run.note}</p>
        <button className="button" onClick={() => go({ view: "explore" })}>
          See its glitches
        </button>
      </Notice>
    );
  }
  if (!points.data || !cut.data) return <Waiting what="the glitches" queries={[points, cut]} />;
  return <Panels run={run} points={points.data} cut={cut.data} />;
}

function Panels({ run, points, cut }: { run: Run; points: Points; cut: Cut }) {
  const { view, glitch } = usePlace();
  const grouping = useMemo(() => groupByCluster(cut), [cut]);
  const exploring = view === "explore";
  return (
    <>
      {exploring ? (
        run.has_map && <ClusterList run={run} cut={cut} points={points} grouping={grouping} />
      ) : (
        <DiagnosticsView run={run} cut={cut} grouping={grouping} />
      )}
      <Stage run={run} points={points} grouping={grouping} />
      {exploring &&
        (glitch ? (
          <Inspector id={glitch} run={run.id} groups={grouping.groups} />
        ) : (
          <RunSummary run={run} />
        ))}
    </>
  );
}
