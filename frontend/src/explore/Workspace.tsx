import { ChartNoAxesColumn } from "lucide-react";
import type { Run } from "../api/client";
import { useCut, type Cut } from "../api/clusters";
import { usePoints, type Points } from "../api/columns";
import { DiagnosticsView } from "../diagnostics/DiagnosticsView";
import { Inspector } from "../glitches/Inspector";
import { TimeInspector } from "../glitches/TimeInspector";
import { go, usePlace } from "../state/navigation";
import { Notice, Waiting } from "../ui/Notice";
import { ExplorationContext, useExploration, useNewExploration } from "./exploration";
import { Lists } from "./Lists";
import { Overview } from "./Overview";
import { Stage } from "./Stage";
import { useStepping } from "./stepping";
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
  const exploring = usePlace().view === "explore";
  const exploration = useNewExploration(run, points, cut);
  return (
    <ExplorationContext value={exploration}>
      {exploring ? (
        run.glitches > 0 && <Lists />
      ) : (
        <DiagnosticsView run={run} cut={cut} grouping={exploration.clusters} />
      )}
      <Stage />
      {exploring && <Details />}
    </ExplorationContext>
  );
}

function Details() {
  const { glitch, at, at_ifo } = usePlace();
  const { run } = useExploration();
  const stepper = useStepping();
  if (at !== undefined) return <TimeInspector gps={at} ifo={at_ifo} />;
  return glitch ? <Inspector id={glitch} run={run.id} stepper={stepper} /> : <Overview />;
}
