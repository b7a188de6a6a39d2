import { MousePointerClick } from "lucide-react";
import type { Run } from "../api/client";
import { capitalised, count, moment, plural, span } from "../ui/format";
import { Fact, Simulated } from "../ui/marks";
import { Notice } from "../ui/Notice";

/** What the inspector's place holds while no glitch is selected. */
export function RunSummary({ run }: { run: Run }) {
  return (
    <aside className="panel inspector" aria-label="Run summary">
      <header className="row">
        <h2>Run {run.id}</h2>
        {run.simulated && <Simulated />}
        {!run.current && <span className="badge">Earlier</span>}
        <small className="pushed finished">{run.completed && moment(run.completed)}</small>
      </header>
      <div className="stack scrolls">
        <dl className="facts">
          <Fact name="Glitches">{count(run.glitches)}</Fact>
          <Fact name="Source">{capitalised(run.source)}</Fact>
          {run.detectors.length > 0 && <Fact name="Detectors">{run.detectors.join(", ")}</Fact>}
          {run.analysed_seconds > 0 && <Fact name="Analysed">{span(run.analysed_seconds)}</Fact>}
          {run.has_map && <Fact name="Recipe">{run.parameters.recipe}</Fact>}
        </dl>
        {run.skipped.length > 0 && (
          <details className="skipped">
            <summary>{plural(run.skipped.length, "file")} could not be used</summary>
            {run.skipped.map(({ path, reason }, at) => (
              <p key={at}>
                {path} <small>{reason}</small>
              </p>
            ))}
          </details>
        )}
        {run.glitches > 0 && (
          <Notice icon={<MousePointerClick />} title="No glitch is selected">
            <p>
              Click {run.has_map ? "a point or a scan" : "a scan"} to see its four scans here.
              {run.has_map && " Open a cluster to name it."}
            </p>
          </Notice>
        )}
      </div>
    </aside>
  );
}
