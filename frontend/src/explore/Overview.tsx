import { MousePointerClick } from "lucide-react";
import { useMemo } from "react";
import { ReclusterButton } from "../curation/ReclusterButton";
import { ScanSheet } from "../sheet/ScanSheet";
import { capitalised, count, moment, plural, span } from "../ui/format";
import { Fact, Simulated } from "../ui/marks";
import { Notice } from "../ui/Notice";
import { useExploration } from "./exploration";
import { useShown } from "./shown";

/** What the inspector's place holds while no glitch is open: the selection, and its scans. */
export function Overview() {
  const { run, conditions, selection, table } = useExploration();
  const { shown, ways } = useShown();
  const filtered = conditions.length > 0;
  const labelled = useMemo(
    () => selection.rows.reduce((sum, row) => sum + +(table.family[row] > 0), 0),
    [selection, table],
  );
  return (
    <aside className="panel inspector overview" aria-label="Overview">
      <header className="row">
        <h2>{filtered ? "Selection" : `Run ${run.id}`}</h2>
        {run.simulated && <Simulated />}
        {!run.current && <span className="badge">Earlier</span>}
        {filtered && run.has_map ? (
          <ReclusterButton />
        ) : (
          <small className="pushed finished">{run.completed && moment(run.completed)}</small>
        )}
      </header>
      <div className="stack">
        <dl className="facts">
          <Fact name="Glitches">{count(selection.rows.length)}</Fact>
          <Fact name="Labelled">{count(labelled)}</Fact>
          {filtered ? (
            <Fact name="Unlabelled">{count(selection.rows.length - labelled)}</Fact>
          ) : (
            <>
              {run.analysed_seconds > 0 && (
                <Fact name="Analysed">{span(run.analysed_seconds)}</Fact>
              )}
              <Fact name="Source">{capitalised(run.source)}</Fact>
              {run.detectors.length > 0 && <Fact name="Detectors">{run.detectors.join(", ")}</Fact>}
              {run.has_map && <Fact name="Recipe">{run.parameters.recipe}</Fact>}
            </>
          )}
        </dl>
        {run.skipped.length > 0 && !filtered && (
          <details className="skipped scrolls">
            <summary>{plural(run.skipped.length, "file")} could not be used</summary>
            {run.skipped.map(({ path, reason }, at) => (
              <p key={at}>
                {path} <small>{reason}</small>
              </p>
            ))}
          </details>
        )}
      </div>
      {shown !== "scans" && ways.includes("scans") ? (
        <ScanSheet compact />
      ) : (
        run.glitches > 0 && (
          <Notice icon={<MousePointerClick />} title="No glitch is open">
            <p>Click one to inspect it, or Ctrl-click several to label them together.</p>
          </Notice>
        )
      )}
    </aside>
  );
}
