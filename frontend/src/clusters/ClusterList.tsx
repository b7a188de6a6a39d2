import { useEffect, useRef, type ReactNode } from "react";
import type { Run } from "../api/client";
import type { Cut } from "../api/clusters";
import type { Points } from "../api/runs";
import { Thumbnails } from "../glitches/Thumbnail";
import { go, usePlace } from "../state/navigation";
import { count, percent } from "../ui/format";
import { Swatch } from "../ui/marks";
import { ClusterDetail, SAMPLES } from "./ClusterDetail";
import { CutControls } from "./CutControls";
import { OUTLIERS, spread, type Group, type Grouping } from "./groups";
import { LabelHistory } from "./LabelHistory";
import "./clusters.css";

interface Props {
  run: Run;
  cut: Cut;
  points: Points;
  grouping: Grouping;
}

export function ClusterList({ run, cut, points, grouping }: Props) {
  const outliers = grouping.groups.get(OUTLIERS);
  const strays = spread(outliers?.members ?? [], 3 * SAMPLES).map((row) => points.id[row]);
  return (
    <section className="panel clusters" aria-label="Clusters">
      <CutControls run={run} cut={cut} />
      <ul className="scrolls">
        {cut.items.map((cluster) => {
          const group = grouping.groups.get(cluster.id);
          return (
            group && (
              <Entry key={group.key} run={run} group={group} samples={cluster.typical}>
                <ClusterDetail run={run} cluster={cluster} all={cut.items} />
              </Entry>
            )
          );
        })}
        {outliers && (
          <Entry run={run} group={outliers} samples={strays}>
            <p className="muted">These fit in no cluster. A new family may begin here.</p>
            <Thumbnails ids={strays} run={run.id} />
          </Entry>
        )}
      </ul>
      <LabelHistory />
    </section>
  );
}

function Entry(props: { run: Run; group: Group; samples: number[]; children: ReactNode }) {
  const { run, group, samples, children } = props;
  const open = usePlace().cluster?.[0] === group.key;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (open) item.current!.scrollIntoView({ block: "nearest" });
  }, [open]);

  const size = group.members.length;
  const named = group.key !== OUTLIERS && group.title === group.label;
  return (
    <li ref={item} className="cluster">
      <button
        className="row"
        aria-expanded={open}
        onClick={() => go({ cluster: open ? undefined : [group.key], preview: undefined })}
      >
        <Swatch colour={group.colour} />
        <b className="clipped" title={group.title}>
          {group.title}
        </b>
        {named && <small>{group.key}</small>}
        <span className="pushed figures size">{count(size)}</span>
        <small className="share">{percent(size / run.glitches)}</small>
      </button>
      <div className="stack">
        {open ? children : <Thumbnails ids={samples.slice(0, SAMPLES)} run={run.id} quiet />}
      </div>
    </li>
  );
}
