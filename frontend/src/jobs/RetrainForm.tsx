import { Play } from "lucide-react";
import { useId, useState, type FormEvent } from "react";
import type { Run } from "../api/client";
import { useRetrain, useRetrainSchema } from "../api/jobs";
import { go } from "../state/navigation";
import { plural } from "../ui/format";
import { Refusal, Waiting } from "../ui/Notice";
import { changesOf, startingValue, type Field, type Values } from "./fields";

/** Shown first, where the server has them. Every other parameter is folded away. */
const COMMON = ["recipe", "redo", "epochs", "latent_size", "clustering", "k", "seed"];

export function RetrainForm({ run }: { run: Run }) {
  const schema = useRetrainSchema();
  const retrain = useRetrain();
  const [edits, setEdits] = useState<Record<string, string>>({});
  if (!schema.data) return <Waiting what="the parameters" queries={[schema]} />;

  // As on the server, another recipe starts from its own values rather than from the run's.
  const { fields, recipes } = schema.data;
  const { recipe } = run.parameters;
  const switched = edits.recipe !== recipe && recipes[edits.recipe];
  const base: Values = switched ? { ...switched, recipe } : run.parameters;
  const changes = changesOf(fields, base, edits);
  const changed = Object.keys(changes).length;

  const common = COMMON.flatMap((name) => fields.filter((field) => field.name === name));
  const others = fields.filter((field) => !common.includes(field));
  const input = (field: Field) => (
    <Parameter
      key={field.name}
      field={field}
      text={edits[field.name] ?? String(startingValue(field, base) ?? "")}
      changed={field.name in changes}
      onChange={(text) => setEdits({ ...edits, [field.name]: text })}
    />
  );
  const submit = (event: FormEvent) => {
    event.preventDefault();
    retrain.mutate(changes, { onSuccess: (job) => go({ job: job.id }) });
  };

  return (
    <form
      className="retrain"
      onSubmit={submit}
      // The browser cannot point at a bad value that is folded away.
      onInvalid={(event) => (event.target as Element).closest("details")?.setAttribute("open", "")}
    >
      <div className="stack scrolls">
        {common.map(input)}
        <details>
          <summary>{plural(others.length, "more parameter")}</summary>
          <div className="stack">{others.map(input)}</div>
        </details>
      </div>
      <footer className="stack">
        <Refusal error={retrain.error} />
        <div className="row">
          <button className="button primary" disabled={retrain.isPending}>
            <Play /> Start retraining
          </button>
          {changed > 0 && (
            <button type="button" className="button quiet pushed" onClick={() => setEdits({})}>
              Reset {plural(changed, "change")}
            </button>
          )}
        </div>
      </footer>
    </form>
  );
}

interface Props {
  field: Field;
  text: string;
  changed: boolean;
  onChange: (text: string) => void;
}

function Parameter({ field, text, changed, onChange }: Props) {
  const id = useId();
  const shared = {
    id,
    className: "field",
    value: text,
    "aria-describedby": `${id}-hint`,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  return (
    <div className={changed ? "parameter changed" : "parameter"}>
      <label htmlFor={id}>{field.label}</label>
      {field.choices ? (
        <select {...shared}>
          {field.optional && <option value="">automatic</option>}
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
          placeholder={field.optional ? "automatic" : undefined}
        />
      )}
      <small id={`${id}-hint`}>
        {field.description.split("`").map((part, at) => (at % 2 ? <i key={at}>{part}</i> : part))}
      </small>
    </div>
  );
}
