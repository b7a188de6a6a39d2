import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { scanAtUrl, useScanAt } from "../api/glitches";
import { go } from "../state/navigation";
import { figure, gps as gpsText, utc } from "../ui/format";
import { Simulated } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { ScanPanels } from "./Scans";
import { calibratedBand, type ScanSet } from "./scanSet";
import { Series } from "./Series";
import { When } from "./When";
import "./glitches.css";

const STEP_SECONDS = 2;

/** The scans of any time that has strain, whether or not a glitch was found there. */
export function TimeInspector({ gps, ifo }: { gps: number; ifo?: string }) {
  const query = useScanAt(gps, ifo);
  const scan = query.data;
  const scans: ScanSet | undefined = scan && {
    title: `${scan.ifo} at GPS ${gpsText(gps)}`,
    about: [`${utc(scan.utc ?? "")} · Q ${figure(scan.scan_q)}`],
    simulated: scan.simulated,
    url: (duration, limit) => scanAtUrl(gps, scan.ifo, duration, limit),
    axis: scan.frequency_axis,
    blankAbove: scan.blank_above,
    calibrated: calibratedBand(scan.ifo, gps, scan.simulated),
  };
  return (
    <aside className="panel inspector" aria-label="Inspector">
      <header className="row">
        <h2>Scan of a time</h2>
        {scan && <span className="badge">{scan.ifo}</span>}
        {scan?.simulated && <Simulated />}
        <div className="row pushed">
          <button
            className="button icon"
            title={`${STEP_SECONDS} s earlier`}
            onClick={() => go({ at: gps - STEP_SECONDS })}
          >
            <ChevronLeft />
          </button>
          <button
            className="button icon"
            title={`${STEP_SECONDS} s later`}
            onClick={() => go({ at: gps + STEP_SECONDS })}
          >
            <ChevronRight />
          </button>
          <button
            className="button icon"
            title="Close the inspector"
            onClick={() => go({ at: undefined, at_ifo: undefined })}
          >
            <X />
          </button>
        </div>
      </header>
      {scan && scans ? (
        <div className="stack scrolls">
          <When gps={scan.gps} utc={scan.utc} local={scan.local_time} />
          <ScanPanels scans={scans} origin="this GPS time" />
          <Series query={query} about={scans} />
        </div>
      ) : (
        <Waiting what={`the scans at ${gpsText(gps)}`} queries={[query]} />
      )}
    </aside>
  );
}
