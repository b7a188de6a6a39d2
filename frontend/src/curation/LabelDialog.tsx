import { useEffect, useRef, useState, type FormEvent } from "react";
import { useEdit } from "../api/edits";
import { label } from "../api/labels";
import { paletteColour } from "../clusters/palette";
import { useExploration } from "../explore/exploration";
import { idsOf } from "../selection/table";
import { go } from "../state/navigation";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { FamilyInput } from "../ui/FamilyInput";
import { glitches } from "../ui/format";
import { Swatch } from "../ui/marks";
import { Refusal } from "../ui/Notice";
import { Replacing, useLabelsAmong } from "./Replacing";
import "./curation.css";

/** Glitches that could be meant, as they were when the dialog opened. */
export interface Target {
  title: string;
  rows: Uint32Array;
  picked?: boolean;
}

export function LabelDialog({ targets, onClose }: { targets: Target[]; onClose: () => void }) {
  const { cut, table } = useExploration();
  const { busy, error, apply } = useEdit({ quiet: true });
  const [which, setWhich] = useState(0);
  const [name, setName] = useState("");
  const [keep, setKeep] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current!.focus(), []);
  const { rows, picked } = targets[which];
  const labels = useLabelsAmong(rows, name);
  const keeping = keep && labels.canKeep;

  const send = async (rows: Uint32Array, family: string | null) => {
    if (!(await apply(label(idsOf(table, rows), family)))) return;
    if (picked) go({ picks: undefined });
    onClose();
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void send(keeping ? rows.filter((row) => !table.family[row]) : rows, name);
  };
  const typed = name.trim().toLowerCase();
  const offered = cut.families.filter((family) => family.name.toLowerCase().includes(typed));
  return (
    <Dialog title="Label glitches" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        {targets.length > 1 && (
          <Choice
            label="Which glitches"
            options={targets.map(({ title }, at) => [at, title])}
            value={which}
            onChange={setWhich}
          />
        )}
        <FamilyInput
          ref={input}
          aria-label="Family"
          placeholder="A family’s name, new or not"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        {offered.length > 0 && (
          <div className="offers">
            {offered.slice(0, 24).map(({ id, name, colour }) => (
              <button
                key={id}
                type="button"
                className="button chip"
                onClick={() => (setName(name), input.current!.focus())}
              >
                <Swatch colour={paletteColour(colour)} />
                <span className="clipped">{name}</span>
              </button>
            ))}
          </div>
        )}
        <Replacing labels={labels} keep={keep} onChange={setKeep} />
        <Refusal error={error} />
        <div className="actions">
          {labels.unlabelled < rows.length && (
            <button
              type="button"
              className="button quiet"
              disabled={busy}
              onClick={() => void send(rows, null)}
            >
              Remove {rows.length === 1 ? "its label" : "their labels"}
            </button>
          )}
          <button className="button primary" disabled={busy || !typed}>
            Label {glitches(keeping ? labels.unlabelled : rows.length)}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
