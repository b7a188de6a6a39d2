import { X } from "lucide-react";
import type { Glitch } from "../api/client";
import { useGlitch } from "../api/glitches";
import { OUTLIERS, type Group } from "../clusters/groups";
import { go } from "../state/navigation";
import { figure, isKnown, percent, utc, withUnit } from "../ui/format";
import { GpsTime } from "../ui/GpsTime";
import { Fact, Simulated, Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { Scans } from "./Scans";
import "./glitches.css";

interface Props {
  id: number;
  run?: number;
  groups?: Map<number, Group>;
}

export function Inspector({ id, run, groups }: Props) {
  const query = useGlitch(id, run);
  const detail = query.data;
  const glitch = detail?.glitch;
  return (
    <aside className="panel inspector" aria-label="Inspector">
      <header className="row">
        <h2>Glitch {glitch?.id ?? id}</h2>
        {glitch?.ifo && <span className="badge">{glitch.ifo}</span>}
        {glitch?.simulated && <Simulated />}
        <button
          className="button icon pushed"
          title="Close the inspector"
          onClick={() => go({ glitch: undefined })}
        >
          <X />
        </button>
      </header>
      {detail && glitch ? (
        <div className="stack scrolls">
          {isKnown(glitch.time) && (
            <div className="inspector-time">
              <GpsTime key={glitch.id} time={glitch.time} />
              <small>{detail.utc && utc(detail.utc)}</small>
            </div>
          )}
          <Scans detail={detail} run={run} />
          <dl className="facts">
            <Family glitch={glitch} groups={groups} />
            {isKnown(glitch.snr) && <Fact name="SNR">{figure(glitch.snr)}</Fact>}
            {isKnown(glitch.frequency) && (
              <Fact name="Frequency">{withUnit(glitch.frequency, "Hz")}</Fact>
            )}
            {isKnown(glitch.duration) && (
              <Fact name="Duration">{withUnit(glitch.duration, "s")}</Fact>
            )}
            {isKnown(glitch.q) && <Fact name="Q">{figure(glitch.q)}</Fact>}
            {isKnown(detail.scan_q) && <Fact name="Q of the scans">{figure(detail.scan_q)}</Fact>}
            {glitch.reference_label && (
              <Fact name="Reference label" hint="The class that the imported file gave">
                {glitch.reference_label}
              </Fact>
            )}
            {glitch.source_id && <Fact name="Source id">{glitch.source_id}</Fact>}
          </dl>
          {run && glitch.run === null && (
            <p className="muted">This glitch is in the catalog, but not in run {run}.</p>
          )}
        </div>
      ) : (
        <Waiting what="the glitch" queries={[query]} />
      )}
    </aside>
  );
}

/** What a person called the glitch, and apart from that what the run made of it. */
function Family({ glitch, groups }: { glitch: Glitch; groups: Props["groups"] }) {
  const group = isKnown(glitch.novelty) && groups?.get(glitch.cluster ?? OUTLIERS);
  return (
    <>
      {group && (
        <Fact name="Cluster">
          <button
            className="row link"
            title="Highlight its cluster"
            onClick={() => go({ cluster: [group.key], preview: undefined })}
          >
            <Swatch colour={group.colour} />
            {glitch.cluster ?? "Outlier"}
          </button>
        </Fact>
      )}
      {glitch.label || !glitch.suggested_label ? (
        <Fact name="Label">{glitch.label ?? <span className="muted">None</span>}</Fact>
      ) : null}
      {glitch.suggested_label && glitch.suggested_label !== glitch.label && (
        <Fact name="Suggested label" hint="The name of its cluster; no one has given it this label">
          {glitch.suggested_label}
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
    </>
  );
}
