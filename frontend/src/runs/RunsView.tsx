import { GitBranch } from "lucide-react";
import type { Run } from "../api/client";
import { NoRun } from "../ui/NoRun";
import { Comparison } from "./Comparison";
import { RetrainForm } from "./RetrainForm";
import { RunList } from "./RunList";
import "./runs.css";

export function RunsView({ runs, run }: { runs: Run[]; run?: Run }) {
  const current = runs.find((each) => each.current);
  if (!current) {
    return (
      <NoRun icon={<GitBranch />}>
        A run is a model, its map and its clusters. Here you will retrain, compare runs and go back
        to an earlier one.
      </NoRun>
    );
  }
  return (
    <>
      <section className="panel side" aria-label="Retrain">
        <header className="row">
          <h2>Retrain</h2>
          <span className="muted">starting from run {current.id}</span>
        </header>
        <RetrainForm run={current} />
      </section>
      <div className="cards scrolls">
        <RunList runs={runs} />
        <Comparison runs={runs.filter((each) => each.has_map)} shown={run ?? current} />
      </div>
    </>
  );
}
