import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type RefObject,
} from "react";
import { PreviewBar } from "../diagnostics/PreviewBar";
import { useExploration } from "../explore/exploration";
import { GlitchTooltip } from "../glitches/GlitchTooltip";
import { useInk } from "../plot/ink";
import { packLasso } from "../selection/lasso";
import { idsOf, rowOf } from "../selection/table";
import { chooseCluster, chooseFamily } from "../state/filtering";
import { packIds } from "../state/ids";
import { currentPlace, go, usePlace } from "../state/navigation";
import { choose, usePicks } from "../state/picks";
import { adds } from "../ui/keys";
import { CloudControls } from "./CloudControls";
import { CloudRenderer, type CloudEvents, type Hover } from "./renderer";
import { Scene } from "./scene";
import { useColouring } from "./useColouring";
import "./cloud.css";

/** Ctrl adds to the lassos so far, and Alt takes away from them. */
const onLasso: CloudEvents["onLasso"] = (view, outline, { ctrlKey, metaKey, altKey }) => {
  const before = ctrlKey || metaKey || altKey ? (currentPlace().lasso ?? []) : [];
  go({ lasso: [...before, packLasso(view, outline, altKey)] });
};

export function Cloud({ rendererRef }: { rendererRef: RefObject<CloudRenderer | null> }) {
  const { run, table, clusters, families, selection } = useExploration();
  const { camera, glitch, others, projection, preview, ...place } = usePlace();
  const { colouring, note, previewError } = useColouring();
  const holder = useRef<HTMLDivElement>(null);
  const [hover, setHover] = useState<Hover>();
  const [lassoTool, setLassoTool] = useState(false);
  const ink = useInk();
  const picks = usePicks();

  const onClick = useEffectEvent((row: number, event: MouseEvent) => choose(table.id[row], event));
  const onLabel = useEffectEvent((key: number, event: MouseEvent) => {
    if (colouring.grouping === clusters) chooseCluster(key, adds(event));
    else if (colouring.grouping === families)
      chooseFamily(families.groups.get(key)?.title, adds(event));
    else if (!preview)
      go({ ids: packIds(idsOf(table, colouring.grouping.groups.get(key)!.members)) });
  });
  useLayoutEffect(() => {
    const made = new CloudRenderer(holder.current!, {
      onHover: setHover,
      onClick: (row, event) => onClick(row, event),
      onLabel: (key, event) => onLabel(key, event),
      onLasso,
      onCamera: (camera) => go({ camera }),
    });
    rendererRef.current = made;
    return () => {
      made.dispose();
      rendererRef.current = null;
    };
  }, [rendererRef]);

  const scene = useMemo(
    () => new Scene(table.position, clusters, colouring, selection, others === "dimmed"),
    [table, clusters, colouring, selection, others],
  );
  useLayoutEffect(() => {
    const picked = [...picks].flatMap((id) => rowOf(table, id) ?? []);
    rendererRef.current!.show({ scene, ink, flat: projection === "2d", lassoTool, picked });
  }, [rendererRef, scene, ink, projection, lassoTool, picks, table]);

  const focus = [place.cluster, place.family, place.unlabelled, place.ids]
    .filter(Boolean)
    .join("|");
  useLayoutEffect(() => rendererRef.current!.visit(camera, !!focus), [rendererRef, camera, focus]);
  useEffect(() => rendererRef.current!.inspect(rowOf(table, glitch)), [rendererRef, table, glitch]);

  return (
    <div className={lassoTool ? "cloud lassoing" : "cloud"}>
      <div ref={holder} className="cloud-holder" />
      {hover && <GlitchTooltip {...hover} grouping={colouring.grouping} />}
      {preview ? (
        <PreviewBar run={run} preview={preview} error={previewError} />
      ) : (
        <CloudControls {...{ rendererRef, colouring, note, lassoTool, setLassoTool }} />
      )}
    </div>
  );
}
