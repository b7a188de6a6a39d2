import { Check, Merge } from "lucide-react";
import { useState, type FormEvent } from "react";
import type { Family } from "../api/clusters";
import { useEdit } from "../api/edits";
import { changeFamily, mergeFamily } from "../api/labels";
import { paletteColour } from "../clusters/palette";
import { useExploration } from "../explore/exploration";
import { count } from "../ui/format";
import { Refusal } from "../ui/Notice";
import "./curation.css";

const COLOURS = 20;

type Fields = Partial<Pick<Family, "name" | "colour" | "notes">>;

export function FamilyForm({ family }: { family: Family }) {
  const { cut } = useExploration();
  const { allowed, busy, error, apply } = useEdit({ quiet: true });
  // What is not being typed follows the server, so a draft is as old as its first key.
  const [draft, setDraft] = useState<{ fields: Fields; revision: number }>();
  const [into, setInto] = useState(0);
  if (!allowed) return <p className="notes">{family.notes || "No notes."}</p>;

  const shown = { ...family, ...draft?.fields };
  const changed = (["name", "colour", "notes"] as const).some((key) => shown[key] !== family[key]);
  const edit = (fields: Fields) =>
    setDraft({
      revision: draft?.revision ?? cut.revision,
      fields: { ...draft?.fields, ...fields },
    });
  const submit = async (event: FormEvent) => {
    event.preventDefault();
    if (!changed) return;
    if (await apply(changeFamily(family.id, draft!.fields), draft!.revision)) setDraft(undefined);
  };
  const others = cut.families.filter(({ id }) => id !== family.id);
  const partner = others.find(({ id }) => id === into);
  const overtaken =
    draft?.fields.notes !== undefined && draft.revision < cut.revision && family.notes;
  return (
    <>
      <form className="stack" onSubmit={(event) => void submit(event)}>
        <input
          className="field"
          aria-label="Name"
          required
          maxLength={100}
          value={shown.name}
          onChange={(event) => edit({ name: event.target.value })}
        />
        <div className="palette" role="group" aria-label="Colour">
          {Array.from({ length: COLOURS }, (_, colour) => {
            const owner = others.find((other) => other.colour === colour);
            return (
              <button
                key={colour}
                type="button"
                title={`Colour ${colour + 1}${owner ? `, which ${owner.name} has` : ""}`}
                aria-pressed={colour === shown.colour}
                disabled={!!owner}
                style={{ background: paletteColour(colour) }}
                onClick={() => edit({ colour })}
              >
                {colour === shown.colour && <Check />}
              </button>
            );
          })}
        </div>
        <textarea
          className="field"
          aria-label="Notes"
          placeholder="Notes: its cause, logbook entries, what to look for"
          maxLength={20_000}
          value={shown.notes}
          onChange={(event) => edit({ notes: event.target.value })}
        />
        {overtaken && <small className="notes">The saved notes are: {family.notes}</small>}
        {changed && (
          <div className="actions">
            <button type="button" className="button quiet" onClick={() => setDraft(undefined)}>
              Discard
            </button>
            <button className="button primary" disabled={busy}>
              Save
            </button>
          </div>
        )}
      </form>
      {others.length > 0 && (
        <div className="row">
          <select
            className="field"
            aria-label="Merge into"
            value={partner?.id ?? 0}
            onChange={(event) => setInto(+event.target.value)}
          >
            <option value={0}>Merge into…</option>
            {others.map(({ id, name, size }) => (
              <option key={id} value={id}>
                {name} ({count(size)})
              </option>
            ))}
          </select>
          <button
            className="button"
            disabled={busy || !partner}
            onClick={() => void apply(mergeFamily(family.id, into))}
          >
            <Merge /> Merge
          </button>
        </div>
      )}
      <Refusal error={error} />
    </>
  );
}
