import { Info, SearchX, X } from "lucide-react";
import { useMemo } from "react";
import type { Run } from "../api/client";
import { useSweepLabels } from "../api/diagnostics";
import type { Points } from "../api/runs";
import { Cloud } from "../cloud/Cloud";
import { groupBySweep, type Grouping } from "../clusters/groups";
import { PreviewBar } from "../diagnostics/PreviewBar";
import { ScanSheet } from "../glitches/ScanSheet";
import { go, usePlace } from "../state/navigation";
import { Choice } from "../ui/Choice";
import { glitches } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Notice } from "../ui/Notice";

interface Props {
  run: Run;
  points: Points;
  grouping: Grouping;
}

/** The middle of the page: the run's glitches as a cloud, or as a sheet of scans. */
export function Stage({ run, points, grouping: own }: Props) {
  const { view, show, cluster, glitch, ...place } = usePlace();
  const preview = run.has_map ? place.preview : undefined;
  const sweep = useSweepLabels(run, preview);
  const grouping = useMemo(() => (sweep.data ? groupBySweep(sweep.data) : own), [sweep.data, own]);
  const focus = cluster === undefined || preview ? undefined : own.groups.get(cluster[0]);
  const row = useMemo(() => points.id.indexOf(glitch ?? -1), [points, glitch]);
  const asCloud = run.has_map && (show === "cloud" || view === "diagnostics");

  if (!run.glitches) {
    return (
      <Notice icon={<SearchX />} title="This run found no glitches">
        <p>
          Nothing in the analysed time was loud enough. Run the pipeline on more strain, or with a
          lower <code>--snr-threshold</code>.
        </p>
      </Notice>
    );
  }
  return (
    <section className="stage" aria-label="Glitches">
      <header className="row">
        {run.has_map && view === "explore" && (
          <Choice
            label="Show as"
            options={[
              ["cloud", "Cloud"],
              ["scans", "Scans"],
            ]}
            value={show}
            onChange={(show) => go({ show })}
          />
        )}
        {focus && (
          <button
            className="button chip"
            title="Show all"
            onClick={() => go({ cluster: undefined })}
          >
            <Swatch colour={focus.colour} />
            <span className="clipped">{focus.title}</span>
            <X />
          </button>
        )}
        <span className="muted">{glitches(focus?.members.length ?? run.glitches)}</span>
      </header>
      {run.note && (
        <p className="stage-note">
          <Info />
          {run.note}
        </p>
      )}
      {asCloud ? (
        <Cloud
          run={run}
          points={points}
          grouping={grouping}
          focus={focus}
          selected={row < 0 ? undefined : row}
        />
      ) : (
        <ScanSheet
          key={focus?.key}
          run={run}
          points={points}
          grouping={grouping}
          rows={focus?.members}
        />
      )}
      {preview && <PreviewBar run={run} preview={preview} error={sweep.error} />}
    </section>
  );
}
