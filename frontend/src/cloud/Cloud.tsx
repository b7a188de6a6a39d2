import { MonitorX, Scan } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Run } from "../api/client";
import { scanUrl } from "../api/glitches";
import type { Points } from "../api/runs";
import type { Group, Grouping } from "../clusters/groups";
import { go, inspect } from "../state/navigation";
import { parsePlace } from "../state/place";
import { figure, gps, isKnown, withUnit } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Notice } from "../ui/Notice";
import { CloudRenderer, hasWebGL, type Hover } from "./renderer";
import "./cloud.css";

interface Props {
  run: Run;
  points: Points;
  grouping: Grouping;
  focus?: Group;
  /** The selected glitch's row, if it is in this run. */
  selected?: number;
}

export function Cloud(props: Props) {
  const [supported] = useState(hasWebGL);
  if (supported) return <Canvas {...props} />;
  return (
    <Notice icon={<MonitorX />} title="The cloud needs WebGL 2">
      <p>
        This browser has it turned off or cannot provide it. Turn on hardware acceleration in its
        settings, or try another browser. Everything else works without it.
      </p>
      <button className="button" onClick={() => go({ view: "explore", show: "scans" })}>
        Browse the scans
      </button>
    </Notice>
  );
}

function toggleCluster(key: number) {
  const { cluster, preview } = parsePlace(location.search);
  if (!preview) go({ cluster: cluster?.[0] === key ? undefined : [key] });
}

function Canvas(props: Props) {
  const { points, grouping, focus, selected } = props;
  const holder = useRef<HTMLDivElement>(null);
  const renderer = useRef<CloudRenderer>(null);
  const [hover, setHover] = useState<Hover>();

  useEffect(() => {
    const made = new CloudRenderer(holder.current!, points.position, {
      onHover: setHover,
      onPick: (row) => inspect(points.id[row]),
      onLabel: toggleCluster,
    });
    renderer.current = made;
    return () => made.dispose();
  }, [points]);
  // New points mean a new renderer, which must be told everything again.
  useEffect(
    () => renderer.current?.show([...grouping.groups.values()], focus),
    [points, grouping, focus],
  );
  useEffect(() => renderer.current?.select(selected), [points, selected]);

  return (
    <div className="cloud">
      <div ref={holder} className="cloud-holder" />
      {hover && <Tooltip {...props} hover={hover} />}
      <small className="cloud-hint">Drag to orbit · scroll to zoom · right-drag to pan</small>
      <button
        className="button icon cloud-reset"
        title="Reset the view"
        onClick={() => renderer.current?.resetView()}
      >
        <Scan />
      </button>
    </div>
  );
}

function Tooltip({ run, points, grouping, hover: { row, at } }: Props & { hover: Hover }) {
  const group = grouping.groups.get(grouping.membership[row]);
  const where = { left: `${100 * at.x}%`, top: `${100 * at.y}%` };
  const inward = (share: number) => (share > 0.5 ? "calc(-100% - 12px)" : "12px");
  return (
    <>
      <div className="cloud-ring" style={where} />
      <div
        className="cloud-tooltip"
        role="tooltip"
        style={{ ...where, translate: `${inward(at.x)} ${inward(at.y)}` }}
      >
        <img src={scanUrl(points.id[row], 1, run.id)} alt="" />
        <div>
          {group && (
            <b className="row">
              <Swatch colour={group.colour} />
              <span className="clipped">{group.title}</span>
            </b>
          )}
          <small>Glitch {points.id[row]}</small>
          {isKnown(points.time[row]) && <small className="figures">{gps(points.time[row])}</small>}
          {isKnown(points.snr[row]) && (
            <small>
              {withUnit(points.frequency[row], "Hz")} · SNR {figure(points.snr[row])}
            </small>
          )}
        </div>
      </div>
    </>
  );
}
