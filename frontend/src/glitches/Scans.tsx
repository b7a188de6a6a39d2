import { useState } from "react";
import { COLOUR_LIMIT, DURATIONS, type GlitchDetail } from "../api/glitches";
import { logPlace, octaveTicks } from "../plot/axes";
import { FigureButton } from "../plot/FigureButton";
import { RampKey, TickMarks } from "../plot/RampKey";
import { useParameter } from "../state/navigation";
import { count, withUnit } from "../ui/format";
import {
  calibrationNote,
  energyRamp,
  scanFigure,
  scansOf,
  timeTicks,
  uncalibrated,
  type ScanSet,
} from "./scanSet";
import "./scans.css";

const LIMITS = [10, 15, COLOUR_LIMIT, 50, 100, 250, 1000, 10_000, 100_000, 1_000_000];

/** A glitch's four Q-scans, with their axes and colour bar. */
export function Scans({ detail, run }: { detail: GlitchDetail; run?: number }) {
  return <ScanPanels scans={scansOf(detail, run)} origin="the peak" />;
}

export function ScanPanels({ scans, origin }: { scans: ScanSet; origin: string }) {
  const [chosen, setChosen] = useParameter("explore.limit");
  const limit = LIMITS.find((limit) => String(limit) === chosen) ?? COLOUR_LIMIT;
  return (
    <figure className="scans">
      <span className="scans-y">Frequency (Hz)</span>
      {DURATIONS.map((duration) => (
        <Scan key={duration} scans={scans} duration={duration} limit={limit} />
      ))}
      <span className="scans-x">Time from {origin} (s)</span>
      <figcaption>
        <div className="scans-limit row">
          <RampKey ramp={{ ...energyRamp(limit), title: "Energy" }} />
          <select
            className="field"
            aria-label="Colour limit"
            title="The normalised energy at the top of the colour bar"
            value={limit}
            onChange={({ target }) =>
              setChosen(+target.value === COLOUR_LIMIT ? undefined : target.value)
            }
          >
            {LIMITS.map((limit) => (
              <option key={limit} value={limit}>
                to {count(limit)}
              </option>
            ))}
          </select>
          <FigureButton what="the scans" figure={() => scanFigure(scans, limit)} />
        </div>
        {scans.calibrated && uncalibrated(scans).some(Boolean) && calibrationNote(scans.calibrated)}
      </figcaption>
    </figure>
  );
}

function Scan({ scans, duration, limit }: { scans: ScanSet; duration: number; limit: number }) {
  const { axis, blankAbove } = scans;
  const url = scans.url(duration, limit);
  const [failed, setFailed] = useState<string>();
  const blank = 1 - logPlace(blankAbove, axis);
  const [below, above] = uncalibrated(scans);
  return (
    <div className="scan">
      <img
        src={url}
        alt={`Q-scan of ${duration} s`}
        fetchPriority="high"
        onError={() => setFailed(url)}
        onLoad={() => setFailed(undefined)}
      />
      {below > 0 && (
        <div
          className="scan-band"
          style={{ bottom: 0, height: `${100 * below}%`, borderTopWidth: 1 }}
        />
      )}
      {above > 0 && (
        <div
          className="scan-band"
          style={{ top: 0, height: `${100 * above}%`, borderBottomWidth: 1 }}
        />
      )}
      {failed === url && <div className="scan-blank whole">The scan could not be loaded</div>}
      {blank > 0.005 && (
        <div
          className="scan-blank"
          style={{ height: `${100 * blank}%` }}
          title={`The sample rate allows nothing above ${withUnit(blankAbove, "Hz")}`}
        >
          {blank > 0.06 && "no data"}
        </div>
      )}
      <b>{duration} s</b>
      <TickMarks side="left" ticks={octaveTicks(axis)} />
      <TickMarks side="bottom" ticks={timeTicks(duration)} />
    </div>
  );
}
