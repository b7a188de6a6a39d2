import { useId, type ChangeEvent } from "react";
import { Quoted } from "../ui/Quoted";
import { startingValue, type Field, type Values } from "./fields";
import "./jobs.css";

export type Edits = Record<string, string>;

interface Props {
  field: Field;
  /** What the job starts from, and what has been typed over it. */
  base: Values;
  edits: Edits;
  onEdit: (edits: Edits) => void;
  /** What an empty field means. */
  empty?: string;
}

/** One parameter of a job, with its description from the server. */
export function Parameter({ field, base, edits, onEdit, empty = "automatic" }: Props) {
  const id = useId();
  const start = String(startingValue(field, base) ?? "");
  const text = edits[field.name] ?? start;
  const hint = field.description === `${field.label}.` ? "" : field.description;
  const edit = (text: string) => onEdit({ ...edits, [field.name]: text });
  const named = { id, "aria-describedby": `${id}-hint` };
  const shared = {
    ...named,
    className: "field",
    value: text,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      edit(event.target.value),
  };
  return (
    <div className={text === start ? "parameter" : "parameter changed"}>
      <label htmlFor={id}>{field.label}</label>
      {field.type === "boolean" ? (
        <input
          {...named}
          type="checkbox"
          checked={text === "true"}
          onChange={(event) => edit(String(event.target.checked))}
        />
      ) : field.choices ? (
        <select {...shared}>
          {field.optional && <option value="">{empty}</option>}
          {field.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          type={field.type === "string" ? "text" : "number"}
          step={field.type === "integer" ? 1 : "any"}
          min={field.min}
          max={field.max}
          required={!field.optional}
          placeholder={field.optional ? empty : undefined}
        />
      )}
      <small id={`${id}-hint`}>
        <Quoted text={hint} as="i" />
      </small>
    </div>
  );
}
