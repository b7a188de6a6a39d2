/** Form controls with a label above and a hint below. */

import { useId, useState, type ComponentProps, type ReactNode } from "react";
import "./pages.css";

interface Words {
  label: string;
  hint?: ReactNode;
}

type Ids = { id: string; className: string; "aria-describedby"?: string };

function Labelled({ label, hint, control }: Words & { control: (ids: Ids) => ReactNode }) {
  const id = useId();
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      {control({ id, className: "field", "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...input }: Words & ComponentProps<"input">) {
  return <Labelled label={label} hint={hint} control={(ids) => <input {...ids} {...input} />} />;
}

export function SelectField({ label, hint, ...select }: Words & ComponentProps<"select">) {
  return <Labelled label={label} hint={hint} control={(ids) => <select {...ids} {...select} />} />;
}

interface Lazy extends Words {
  value: string;
  placeholder?: string;
  onCommit: (text: string) => void;
}

/** Text that counts only once it is entered or left, since half a time is another time. */
export function LazyField({ value, onCommit, ...field }: Lazy) {
  const [draft, setDraft] = useState<string>();
  const commit = () => {
    if (draft !== undefined) onCommit(draft.trim());
    setDraft(undefined);
  };
  return (
    <TextField
      {...field}
      value={draft ?? value}
      spellCheck={false}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && commit()}
    />
  );
}

interface Ticked extends Words {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Tick({ label, hint, checked, onChange }: Ticked) {
  const id = useId();
  return (
    <div className="tickbox">
      <input
        id={id}
        type="checkbox"
        checked={checked}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.target.checked)}
      />
      <label htmlFor={id}>{label}</label>
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** The text of a form's field. */
export const typed = (form: HTMLFormElement, name: string) =>
  new FormData(form).get(name) as string;
