import { scanUrl } from "../api/glitches";
import type { Hover } from "../cloud/renderer";
import { groupOf, type Grouping } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { figure, gps, isKnown, withUnit } from "../ui/format";
import { Swatch } from "../ui/marks";

/** A ring round the dot under the mouse, and what it is. */
export function GlitchTooltip({ row, at, grouping }: Hover & { grouping: Grouping }) {
  const { run, table } = useExploration();
  const group = groupOf(grouping, row);
  const where = { left: `${100 * at.x}%`, top: `${100 * at.y}%` };
  const inward = (share: number) => (share > 0.5 ? "calc(-100% - 12px)" : "12px");
  return (
    <>
      <div className="ring" style={where} />
      <div
        className="tooltip"
        role="tooltip"
        style={{ ...where, translate: `${inward(at.x)} ${inward(at.y)}` }}
      >
        {table.hasScan[row] > 0 && <img src={scanUrl(table.id[row], 1, run.id)} alt="" />}
        <div>
          <b className="row">
            <Swatch colour={group.colour} />
            <span className="clipped">{group.title}</span>
          </b>
          <small>Glitch {table.id[row]}</small>
          {isKnown(table.time[row]) && <small className="figures">{gps(table.time[row])}</small>}
          {isKnown(table.snr[row]) && (
            <small>
              {withUnit(table.frequency[row], "Hz")} · SNR {figure(table.snr[row])}
            </small>
          )}
        </div>
      </div>
    </>
  );
}
