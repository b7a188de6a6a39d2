import { ChevronLeft, ChevronRight, ImageOff, X } from "lucide-react";
import { use } from "react";
import { useGlitch, useScanAt, type GlitchDetail } from "../api/glitches";
import { useLabelSteps } from "../api/labels";
import { ExplorationContext } from "../explore/exploration";
import type { Stepper } from "../explore/stepping";
import { rowOf } from "../selection/table";
import { go } from "../state/navigation";
import { count, isKnown, moment } from "../ui/format";
import { Simulated } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { LookAlikes } from "./LookAlikes";
import { Parameters, Verdict } from "./Parameters";
import { ScanPanels } from "./Scans";
import { scansOf } from "./scanSet";
import { Series } from "./Series";
import { When } from "./When";
import "./glitches.css";

export function Inspector({ id, run, stepper }: { id: number; run?: number; stepper?: Stepper }) {
  const query = useGlitch(id, run);
  const detail = query.data;
  const glitch = detail?.glitch;
  return (
    <aside className="panel inspector" aria-label="Inspector">
      <header className="row">
        <h2>Glitch {glitch?.id ?? id}</h2>
        {glitch?.ifo && <span className="badge">{glitch.ifo}</span>}
        {glitch?.simulated && <Simulated />}
        <div className="row pushed">
          {stepper && <Steps {...stepper} />}
          <button
            className="button icon"
            title="Close the inspector"
            onClick={() => go({ glitch: undefined })}
          >
            <X />
          </button>
        </div>
      </header>
      {detail ? (
        <Body id={id} run={run} detail={detail} />
      ) : (
        <Waiting what="the glitch" queries={[query]} />
      )}
    </aside>
  );
}

function Steps({ at, length, step }: Stepper) {
  const where =
    at < 0 ? "This glitch is not in the selection" : `This is ${count(at + 1)} of ${count(length)}`;
  return (
    <>
      <button
        className="button icon"
        title={`Previous (←). ${where}`}
        disabled={at === 0 || !length}
        onClick={() => step(-1)}
      >
        <ChevronLeft />
      </button>
      <button
        className="button icon"
        title={`Next (→). ${where}`}
        disabled={at === length - 1 || !length}
        onClick={() => step(1)}
      >
        <ChevronRight />
      </button>
    </>
  );
}

/** While `detail` is still that of the glitch before, only the scans have moved on to `id`. */
function Body({ id, run, detail }: { id: number; run?: number; detail: GlitchDetail }) {
  const { glitch } = detail;
  const exploration = use(ExplorationContext);
  const table = exploration?.table;
  const early = table?.hasScan[rowOf(table, id) ?? -1];
  const scans = scansOf(detail, run, early ? id : glitch.id);
  // What takes a worker or a search waits until the analyst has stopped stepping.
  const [resting] = useSettled(glitch.id, 250);
  const rested = resting === id;
  const drawn = useScanAt(glitch.time ?? 0, glitch.ifo ?? undefined, rested && detail.has_strain);
  return (
    <div className="stack scrolls">
      {isKnown(glitch.time) && (
        <When gps={glitch.time} utc={detail.utc} local={detail.local_time} />
      )}
      {glitch.no_scan ? (
        <p className="callout">
          <ImageOff />
          It has no scan: {glitch.no_scan}.
        </p>
      ) : (
        <ScanPanels scans={scans} origin="the peak" />
      )}
      <Verdict glitch={glitch} />
      <Parameters detail={detail} />
      {run && glitch.run === null && (
        <p className="muted">This glitch is in the catalog, but not in run {run}.</p>
      )}
      {exploration && isKnown(glitch.novelty) && <LookAlikes id={glitch.id} enabled={rested} />}
      {detail.has_strain && <Series query={drawn} about={scans} />}
      {rested && <LabelSteps id={id} />}
    </div>
  );
}

function LabelSteps({ id }: { id: number }) {
  const { data: steps, error } = useLabelSteps(id);
  return (
    <section aria-label="Label history">
      <header className="row">
        <h3>Label history</h3>
      </header>
      {error && <p className="refusal">{error.message}</p>}
      {steps?.length === 0 && <p className="muted">No one has labelled it.</p>}
      <ol className="steps breaks">
        {steps?.map(({ event, before, after, author, created, description }) => (
          <li key={event}>
            {before ?? "No label"} → {after ?? "no label"}
            <small>{[author, moment(created), description].filter(Boolean).join(" · ")}</small>
          </li>
        ))}
      </ol>
    </section>
  );
}
