import { useRef, type FormEvent } from "react";
import { useCanEdit, VIEWER_NOTE } from "../account/identity";
import type { Schemas } from "../api/client";
import { paletteColour } from "../clusters/palette";
import { FamilyInput } from "../ui/FamilyInput";
import { count } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Swatch } from "../ui/marks";
import type { Item, Queue } from "./useQueue";

type Family = Schemas["FamilyRecord"];

interface Props {
  queue: Queue;
  item: Item;
  family: Family;
  families: Family[];
}

/** The buttons under a suggestion, and their keys. */
export function Verdicts({ queue, item, family, families }: Props) {
  const canEdit = useCanEdit();
  const field = useRef<HTMLInputElement>(null);
  // The oldest first, so that a new family changes no one's digit.
  const numbered = families.toSorted((a, b) => a.id - b.id).slice(0, 9);
  const labelling = (name: string) => () => queue.label(item, name);
  const accept = labelling(family.name);
  const reject = () => queue.reject(item, family.name);
  const skip = () => queue.skip(item);
  const digits = Object.fromEntries(numbered.map(({ name }, at) => [at + 1, labelling(name)]));
  const edits = { a: accept, r: reject, l: () => field.current?.focus(), ...digits };
  useKeys({ s: skip, ArrowRight: skip, ...(canEdit && edits) }, { verdicts: true });

  const relabel = (event: FormEvent) => {
    event.preventDefault();
    const input = field.current!;
    if (!input.value.trim()) return;
    queue.label(item, input.value.trim());
    input.value = "";
    input.blur(); // so that the next key is a verdict again
  };
  return (
    <footer className="verdicts stack">
      <div className="row">
        <button className="button primary" disabled={!canEdit} onClick={accept}>
          Accept <kbd className="key">A</kbd>
        </button>
        <button className="button" disabled={!canEdit} onClick={reject}>
          Reject <kbd className="key">R</kbd>
        </button>
        <button className="button" onClick={skip}>
          Skip <kbd className="key">S</kbd>
        </button>
        <form className="row" onSubmit={relabel}>
          <FamilyInput
            ref={field}
            aria-label="Another label"
            placeholder="Another label"
            disabled={!canEdit}
            onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
          />
          <kbd className="key">L</kbd>
        </form>
        <span className="muted pushed figures">{count(queue.left)} left, least certain first</span>
      </div>
      {canEdit ? (
        <div className="row others" role="group" aria-label="Label as">
          <span className="muted">Label as</span>
          {numbered.map(({ id, name, colour }, at) => (
            <button key={id} className="button quiet" onClick={labelling(name)}>
              <kbd className="key">{at + 1}</kbd>
              <Swatch colour={paletteColour(colour)} />
              <span className="clipped">{name}</span>
            </button>
          ))}
        </div>
      ) : (
        <p className="muted">{VIEWER_NOTE}</p>
      )}
    </footer>
  );
}
