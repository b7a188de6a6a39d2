import { useMemo, useState } from "react";
import type { Run, Schemas } from "../api/client";
import { useAllSuggestions } from "../api/suggestions";
import { paletteColour } from "../clusters/palette";
import { Dialog } from "../ui/Dialog";
import { count, plural } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Waiting } from "../ui/Notice";
import { ScanStrip } from "../ui/ScanStrip";
import type { Queue } from "./useQueue";

interface Props {
  run: Run;
  families: Schemas["FamilyRecord"][];
  onAccept: Queue["labelAll"];
  onClose: () => void;
}

const SHOWN = 6;

/** Accept every suggestion above a confidence, having seen the least certain of them. */
export function AcceptAll({ run, families, onAccept, onClose }: Props) {
  const query = useAllSuggestions(run);
  const { data } = query;
  const [least, setLeast] = useState(90);
  const ranked = useMemo(() => {
    const rows = new Map<number, number[]>();
    data?.family.forEach((family, row) => {
      if (!family || row >= Math.min(data.id.length, data.confidence.length)) return;
      if (!rows.has(family)) rows.set(family, []);
      rows.get(family)!.push(row);
    });
    rows.forEach((list) => list.sort((a, b) => data!.confidence[a] - data!.confidence[b]));
    return rows;
  }, [data]);
  const groups = families
    .filter(({ id }) => ranked.has(id))
    .map((family) => {
      const rows = ranked.get(family.id)!;
      // The column is float32, in which 0.9 is a little less than 0.9.
      const passing = rows.filter((row) => data!.confidence[row] >= Math.fround(least / 100));
      return { family, of: rows.length, ids: passing.map((row) => data!.id[row]) };
    });
  const taken = groups.filter(({ ids }) => ids.length);
  const total = plural(
    taken.reduce((sum, { ids }) => sum + ids.length, 0),
    "suggestion",
  );
  const accept = () => {
    const members = new Map(taken.map(({ family, ids }) => [family.name, ids]));
    onAccept(`Accepted ${total}`, members, data!.revision);
    onClose();
  };
  return (
    <Dialog title="Accept the confident suggestions" wide onClose={onClose}>
      <label className="row threshold">
        <b>
          Confidence of at least <span className="figures">{least}%</span>
        </b>
        <input
          data-first
          type="range"
          min={0}
          max={100}
          value={least}
          onChange={(event) => setLeast(+event.target.value)}
        />
      </label>
      <p className="muted">
        These are the least certain that would be accepted. They become labels under your name, and
        Undo takes them all back.
      </p>
      {!data && <Waiting what="the suggestions" queries={[query]} />}
      {groups.map(({ family, of, ids }) => (
        <div key={family.id} className="accepted">
          <div>
            <h3 className="row">
              <Swatch colour={paletteColour(family.colour)} />
              <span className="clipped">{family.name}</span>
            </h3>
            <span className="muted figures">
              {count(ids.length)} of {count(of)}
            </span>
          </div>
          <ScanStrip ids={ids.slice(0, SHOWN)} run={run.id} duration={1} />
        </div>
      ))}
      <div className="actions">
        <button className="button quiet" onClick={onClose}>
          Cancel
        </button>
        <button className="button primary" disabled={!taken.length} onClick={accept}>
          Accept {total}
        </button>
      </div>
    </Dialog>
  );
}
