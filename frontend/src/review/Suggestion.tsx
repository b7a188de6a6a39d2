import type { Run, Schemas } from "../api/client";
import { DURATIONS, scanUrl, useGlitch } from "../api/glitches";
import { useExamples } from "../api/suggestions";
import { paletteColour } from "../clusters/palette";
import { Scans } from "../glitches/Scans";
import { explore } from "../state/navigation";
import { count, figure, isKnown, percent, withUnit } from "../ui/format";
import { GpsTime } from "../ui/GpsTime";
import { Simulated, Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { DurationChoice, ScanStrip } from "../ui/ScanStrip";
import type { Item } from "./useQueue";

interface Props {
  run: Run;
  item: Item;
  family: Schemas["FamilyRecord"];
  duration: number;
  setDuration: (seconds: number) => void;
}

/** A glitch's four scans, beside examples of the family that is suggested for it. */
export function Suggestion({ run, item, family, duration, setDuration }: Props) {
  const query = useGlitch(item.glitch, run.id);
  const examples = useExamples(run, family.name);
  // The glitch before must not stand in while this one loads.
  const detail = query.data?.glitch.id === item.glitch ? query.data : undefined;
  const glitch = detail?.glitch;
  return (
    <div className="suggestion">
      <section className="card" aria-label="The glitch">
        <header>
          <div className="row">
            <h2>Glitch {item.glitch}</h2>
            {glitch?.ifo && <span className="badge">{glitch.ifo}</span>}
            {glitch?.simulated && <Simulated />}
            <button
              className="button quiet pushed"
              onClick={() => explore({ glitch: item.glitch })}
            >
              Explore
            </button>
          </div>
          <div className="row muted">
            {isKnown(glitch?.time) && <GpsTime key={glitch.id} time={glitch.time} />}
            {isKnown(glitch?.snr) && (
              <span>
                SNR {figure(glitch.snr)} · {withUnit(glitch.frequency, "Hz")}
              </span>
            )}
          </div>
        </header>
        <div className="fitted">
          {detail ? (
            <Scans key={item.glitch} detail={detail} run={run.id} />
          ) : (
            <Waiting what="the glitch" queries={[query]} />
          )}
        </div>
      </section>
      <section className="card" aria-label="The suggested family">
        <header>
          <div className="row">
            <Swatch colour={paletteColour(family.colour)} />
            <h2 className="clipped">{family.name}?</h2>
            <span className="badge accent">{percent(item.confidence)} confident</span>
          </div>
          <div className="row muted">
            <span className="clipped">Examples, from {count(family.size)} labelled</span>
            <div className="pushed">
              <DurationChoice value={duration} onChange={setDuration} />
            </div>
          </div>
        </header>
        <div className="fitted">
          {examples.data ? (
            <ScanStrip ids={examples.data} run={run.id} duration={duration} />
          ) : (
            <Waiting what="the examples" queries={[examples]} />
          )}
        </div>
      </section>
    </div>
  );
}

/** Load all that a later suggestion will show. */
export function Preloaded(props: { run: Run; glitch: number; name: string; duration: number }) {
  const { run, glitch, name, duration } = props;
  useGlitch(glitch, run.id);
  const urls = [
    ...DURATIONS.map((seconds) => scanUrl(glitch, seconds, run.id)),
    ...(useExamples(run, name).data ?? []).map((id) => scanUrl(id, duration, run.id)),
  ];
  return [...new Set(urls)].map((url) => <img key={url} src={url} alt="" hidden />);
}
