import { Info, SearchX } from "lucide-react";
import { useRef } from "react";
import { Cloud } from "../cloud/Cloud";
import type { CloudRenderer } from "../cloud/renderer";
import { hasAny } from "../selection/table";
import { GlitchTable } from "../sheet/GlitchTable";
import { ScanSheet } from "../sheet/ScanSheet";
import { usePlace } from "../state/navigation";
import { Timeline } from "../timeline/Timeline";
import { Notice } from "../ui/Notice";
import { Chips } from "./Chips";
import { useExploration } from "./exploration";
import { useShown } from "./shown";
import { Toolbar } from "./Toolbar";

/** The middle of the page: the selection as a cloud, a sheet or a table, over its timeline. */
export function Stage() {
  const { run, table } = useExploration();
  const exploring = usePlace().view === "explore";
  const { shown } = useShown();
  const rendererRef = useRef<CloudRenderer>(null);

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
      {exploring && <Toolbar camera={() => rendererRef.current?.packedCamera} />}
      {run.note && (
        <p className="stage-note">
          <Info />
          {run.note}
        </p>
      )}
      <div className="stage-body">
        <Chips />
        {shown === "cloud" && <Cloud rendererRef={rendererRef} />}
        {shown === "scans" && <ScanSheet />}
        {shown === "table" && <GlitchTable />}
      </div>
      {exploring && hasAny(table.time) && <Timeline />}
    </section>
  );
}
