import { use, useState } from "react";
import type { Glitch } from "../api/client";
import { useEdit } from "../api/edits";
import type { GlitchDetail } from "../api/glitches";
import { label } from "../api/labels";
import { OUTLIERS } from "../clusters/groups";
import { GREY } from "../clusters/palette";
import { LabelDialog } from "../curation/LabelDialog";
import { ExplorationContext } from "../explore/exploration";
import { rowOf } from "../selection/table";
import { chooseCluster } from "../state/filtering";
import { figure, isKnown, percent, withUnit } from "../ui/format";
import { Fact, Swatch } from "../ui/marks";

/** What a person called the glitch or, kept apart from that, what the run suggests. */
export function Verdict({ glitch }: { glitch: Glitch }) {
  const exploration = use(ExplorationContext);
  const { allowed, busy, apply } = useEdit();
  const [labelling, setLabelling] = useState(false);
  const { id, label: own, suggested_label: suggested } = glitch;
  const name = own ?? suggested;
  const colour = exploration?.families.list.find(({ title }) => title === name)?.colour;
  const row = exploration && rowOf(exploration.table, id);
  return (
    <div className="verdict row">
      <Swatch colour={colour ?? GREY} />
      {name ? <b className="clipped">{name}</b> : <span className="muted">No label</span>}
      {!own && suggested && (
        <span className="badge" title="No one has given it this label">
          Suggested · {percent(glitch.suggestion_confidence)}
        </span>
      )}
      {glitch.injection && (
        <span
          className="badge bad"
          title="It was during a hardware injection, and may be that signal"
        >
          Injection
        </span>
      )}
      {allowed && (
        <div className="row pushed">
          {!own && suggested && (
            <button
              className="button"
              disabled={busy}
              onClick={() => void apply(label([id], suggested))}
            >
              Accept
            </button>
          )}
          {row !== undefined && (
            <button className="button" onClick={() => setLabelling(true)}>
              {name ? "Change" : "Give a label"}
            </button>
          )}
        </div>
      )}
      {labelling && row !== undefined && (
        <LabelDialog
          targets={[{ title: "", rows: Uint32Array.of(row) }]}
          onClose={() => setLabelling(false)}
        />
      )}
    </div>
  );
}

export function Parameters({ detail: { glitch, scan_q } }: { detail: GlitchDetail }) {
  const clusters = use(ExplorationContext)?.clusters;
  const group = isKnown(glitch.novelty) && clusters?.groups.get(glitch.cluster ?? OUTLIERS);
  return (
    <dl className="facts parameters">
      {isKnown(glitch.snr) && <Fact name="SNR">{figure(glitch.snr)}</Fact>}
      {isKnown(glitch.frequency) && (
        <Fact name="Frequency">{withUnit(glitch.frequency, "Hz")}</Fact>
      )}
      {isKnown(glitch.duration) && <Fact name="Duration">{withUnit(glitch.duration, "s")}</Fact>}
      {isKnown(glitch.q) && <Fact name="Q">{figure(glitch.q)}</Fact>}
      {group && (
        <Fact name="Cluster">
          <button
            className="row link"
            title="Select its cluster"
            onClick={() => chooseCluster(group.key)}
          >
            <Swatch colour={group.colour} />
            {glitch.cluster ?? "Outlier"}
          </button>
        </Fact>
      )}
      {isKnown(glitch.confidence) && (
        <Fact name="Confidence" hint="The share of its nearest neighbours that are in its cluster">
          {percent(glitch.confidence)}
        </Fact>
      )}
      {isKnown(glitch.novelty) && (
        <Fact name="Novelty" hint="Higher when it is less like any other glitch">
          {figure(glitch.novelty)}
        </Fact>
      )}
      {isKnown(scan_q) && <Fact name="Scans’ Q">{figure(scan_q)}</Fact>}
      {glitch.witness && (
        <Fact name="Witness" hint="The auxiliary channel with which hveto vetoed it" wide>
          {glitch.witness}
        </Fact>
      )}
      {glitch.reference_label && (
        <Fact name="Reference label" hint="The class that the imported file gave" wide>
          {glitch.reference_label}
        </Fact>
      )}
      {glitch.source_id && (
        <Fact name="Source id" wide>
          {glitch.source_id}
        </Fact>
      )}
    </dl>
  );
}
