import { Keyboard, Link } from "lucide-react";
import { useMemo, useState } from "react";
import { tell } from "../api/edits";
import { OUTLIERS } from "../clusters/groups";
import { LabelButton } from "../curation/LabelButton";
import { ExportButton } from "../exports/ExportButton";
import { idsOf } from "../selection/table";
import { currentPlace, go, linkTo, UNFILTERED, usePlace } from "../state/navigation";
import { togglePick, usePicks } from "../state/picks";
import { Choice } from "../ui/Choice";
import { copyText } from "../ui/clipboard";
import { capitalised, count, glitches } from "../ui/format";
import { useKeys } from "../ui/keys";
import { useExploration } from "./exploration";
import { FilterButton } from "./FilterButton";
import { Shortcuts } from "./Shortcuts";
import { useShown } from "./shown";

/** Each press of Escape takes back one thing, the smallest first. */
function escape() {
  const { glitch, at, picks } = currentPlace();
  if (glitch || at !== undefined) go({ glitch: undefined, at: undefined, at_ifo: undefined });
  else go(picks ? { picks: undefined } : UNFILTERED);
}

export function Toolbar({ camera }: { camera: () => string | undefined }) {
  const { run, table, selection, conditions } = useExploration();
  const { glitch } = usePlace();
  const { ways, shown } = useShown();
  const [helping, setHelping] = useState(false);
  useKeys({
    Escape: escape,
    x: !!glitch && (() => togglePick(glitch)),
    v: () => go({ show: ways[(ways.indexOf(shown) + 1) % ways.length] }),
    "?": () => setHelping(true),
  });

  const share = () => {
    const place = currentPlace();
    const link = linkTo({ ...place, run: run.id, camera: camera() ?? place.camera });
    copyText(link).then(
      () => tell({ text: "Copied a link to this view" }),
      () => tell({ text: "The browser would not copy. Use its address bar.", failed: true }),
    );
  };
  return (
    <header className="row">
      {ways.length > 1 && (
        <Choice
          label="Show as"
          options={ways.map((way) => [way, capitalised(way)])}
          value={shown}
          onChange={(show) => go({ show })}
        />
      )}
      <FilterButton />
      <output className="tally clipped" aria-label="Selected">
        {conditions.length ? (
          <>
            <b>{count(selection.rows.length)}</b> of {count(table.size)}
          </>
        ) : (
          glitches(table.size)
        )}
      </output>
      <div className="row pushed">
        <LabelButton />
        <Export />
        <button className="button icon" title="Copy a link to this view" onClick={share}>
          <Link />
        </button>
        <button className="button icon" title="Keys (?)" onClick={() => setHelping(true)}>
          <Keyboard />
        </button>
      </div>
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </header>
  );
}

/** The picks if there are any, or else the selection: by its filters where the API has them. */
function Export() {
  const { run, table, filters, selection } = useExploration();
  const { lasso, ids } = usePlace();
  const picks = usePicks();
  const wanted = useMemo(() => {
    if (picks.size) return { run: run.id, ids: [...picks] };
    const byId = lasso || ids || filters.cluster?.includes(OUTLIERS);
    return { run: run.id, ...(byId ? { ids: idsOf(table, selection.rows) } : filters) };
  }, [run.id, picks, lasso, ids, filters, table, selection]);
  return <ExportButton selection={wanted} size={picks.size || selection.rows.length} />;
}
