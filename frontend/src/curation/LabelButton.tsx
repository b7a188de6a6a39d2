import { Tag } from "lucide-react";
import { useState } from "react";
import { VIEWER_NOTE } from "../account/identity";
import { tell, useEdit } from "../api/edits";
import { label } from "../api/labels";
import { useExploration } from "../explore/exploration";
import { rowOf } from "../selection/table";
import { go, usePlace } from "../state/navigation";
import { usePicks } from "../state/picks";
import { count } from "../ui/format";
import { useKeys } from "../ui/keys";
import { LabelDialog, type Target } from "./LabelDialog";

/** Labels the picks, the selection or the open glitch. The number keys never take the selection. */
export function LabelButton() {
  const { cut, table, selection, conditions } = useExploration();
  const { glitch } = usePlace();
  const picks = usePicks();
  const { allowed, apply } = useEdit();
  const [targets, setTargets] = useState<Target[]>();
  const rowsOf = (ids: Iterable<number>) =>
    Uint32Array.from([...ids].flatMap((id) => rowOf(table, id) ?? []));

  const open = () => {
    const [picked, own] = [rowsOf(picks), rowsOf(glitch ? [glitch] : [])];
    const selected = { title: `${count(selection.rows.length)} selected`, rows: selection.rows };
    const found = [
      { title: `${count(picked.length)} picked`, rows: picked, picked: true },
      ...(conditions.length ? [selected] : []),
      { title: `Glitch ${glitch}`, rows: own },
    ].filter(({ rows }) => rows.length);
    if (found.length) setTargets(found);
    else
      tell({ text: "First choose what to label: a cluster, a lasso, a filter or some glitches." });
  };
  const give = async (name: string) => {
    const ids = picks.size ? [...picks] : glitch ? [glitch] : [];
    if (!ids.length)
      return tell({ text: "Open or pick a glitch first, or press L to label the selection." });
    if ((await apply(label(ids, name))) && picks.size) go({ picks: undefined });
  };
  const numbers = cut.families
    .slice(0, 9)
    .map(({ name }, at) => [at + 1, () => give(name)] as const);
  useKeys(allowed ? { l: open, ...Object.fromEntries(numbers) } : {}, { verdicts: true });

  return (
    <>
      <button
        className="button quiet"
        title={allowed ? "Label (L)" : VIEWER_NOTE}
        disabled={!allowed}
        onClick={open}
      >
        <Tag /> Label
      </button>
      {targets && <LabelDialog targets={targets} onClose={() => setTargets(undefined)} />}
    </>
  );
}
