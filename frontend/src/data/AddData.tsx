import { X } from "lucide-react";
import { useState } from "react";
import type { Run } from "../api/client";
import { useUpload } from "../api/data";
import { useParameters } from "../api/jobs";
import { changesOf, type Values } from "../jobs/fields";
import { Parameter, type Edits } from "../jobs/Parameter";
import { Choice } from "../ui/Choice";
import { LazyField } from "../ui/fields";
import { FileDrop } from "../ui/FileDrop";
import { plural } from "../ui/format";
import { Refusal } from "../ui/Notice";
import { Browser } from "./Browser";
import { dataOf, guessRole, ROLES, type Input, type Options, type Role } from "./choices";
import { OpenData } from "./OpenData";
import { Preview } from "./Preview";

const SOURCES = ["On the server", "Upload", "Open data"];

const LIMITS = [
  ["start", "From", "GPS time or date"],
  ["end", "Until", "GPS time or date"],
  ["channels", "Channel", "If the files have several"],
  ["detector", "Detector", "If the triggers name none"],
  ["flags", "Flag", "If the segment list has several"],
] as const;

// A recipe sets this too, but `/recipes` tells only of learning.
const HIDDEN = ["recipe", "group_fragments"];

export function AddData({ current }: { current?: Run }) {
  const [source, setSource] = useState(SOURCES[0]);
  const [inputs, setInputs] = useState<Input[]>([]);
  const [options, setOptions] = useState<Options>({});
  const [edits, setEdits] = useState<Edits>({});
  const [target, setTarget] = useState<"update" | "run">("update");
  const schema = useParameters().data;

  const drop = (path: string) => setInputs((all) => all.filter((each) => each.path !== path));
  const add = ({ path, name }: { path: string; name: string }, uploaded = false) => {
    drop(path);
    setInputs((all) => [...all, { path, name, role: guessRole(name, uploaded) }]);
  };
  const upload = useUpload((file) => add(file, true));
  const change = (more: Options) => setOptions((options) => ({ ...options, ...more }));

  const updatable = current && current.source !== "images" ? current : undefined;
  const kind = updatable ? target : "run";
  const base: Values = { ...schema?.recipes[edits.recipe ?? "default"], recipe: "default" };
  const fields = schema?.run ?? [];
  const data = dataOf(inputs, options);
  const request = data && { ...data, ...(kind === "run" && changesOf(fields, base, edits)), kind };
  const parameter = (field: (typeof fields)[number]) => (
    <Parameter key={field.name} {...{ field, base, edits }} onEdit={setEdits} />
  );
  const others = fields.filter(({ name }) => !HIDDEN.includes(name));
  const has = (role: Role) => inputs.some((input) => input.role === role);
  const relevant = { start: !options.gwosc, end: !options.gwosc, channels: has("paths") };
  const limits = LIMITS.filter(
    ([name]) => ({ ...relevant, detector: true, flags: has("segments") })[name],
  );

  return (
    <>
      <div className="cards narrow scrolls">
        <section className="card stack" aria-label="Choose data">
          <header className="row">
            <h2>Choose data</h2>
            <div className="pushed">
              <Choice
                label="Source"
                options={SOURCES.map((name) => [name, name])}
                value={source}
                onChange={setSource}
              />
            </div>
          </header>
          {source === "On the server" && <Browser inputs={inputs} onAdd={add} onDrop={drop} />}
          {source === "Upload" && (
            <FileDrop
              label={upload.isPending ? "Uploading…" : "Drop files here, or choose some"}
              hint="Triggers from Omicron or Gravity Spy, a table of times, or a segment list."
              multiple
              onFiles={upload.mutate}
            />
          )}
          {source === "Upload" && <Refusal error={upload.error} />}
          {source === "Open data" && (
            <OpenData
              options={options}
              onChange={change}
              onPaper={() => {
                setTarget("run");
                setEdits({ recipe: "paper" });
              }}
            />
          )}
        </section>
        {(inputs.length > 0 || options.gwosc) && (
          <section className="card stack" aria-label="Chosen">
            <h2>Chosen</h2>
            <ul className="chosen">
              {options.gwosc && (
                <li className="row">
                  Open data of {options.gwosc}
                  <Remove name="the open data" onClick={() => change({ gwosc: "" })} />
                </li>
              )}
              {inputs.map((input) => (
                <li key={input.path} className="row">
                  <span className="clipped" title={input.path}>
                    {input.name}
                  </span>
                  <select
                    className="field pushed"
                    aria-label={`What ${input.name} holds`}
                    value={input.role}
                    onChange={({ target }) => {
                      const role = target.value as Role;
                      setInputs(inputs.map((each) => (each === input ? { ...each, role } : each)));
                    }}
                  >
                    {Object.entries(ROLES).map(([role, text]) => (
                      <option key={role} value={role}>
                        {text}
                      </option>
                    ))}
                  </select>
                  <Remove name={input.name} onClick={() => drop(input.path)} />
                </li>
              ))}
            </ul>
            {inputs.length > 0 && (
              <div className="fields">
                {limits.map(([name, label, placeholder]) => (
                  <LazyField
                    key={name}
                    {...{ label, placeholder }}
                    value={options[name] ?? ""}
                    onCommit={(text) => change({ [name]: text })}
                  />
                ))}
              </div>
            )}
          </section>
        )}
      </div>
      <Preview request={request} kind={kind} run={updatable}>
        {updatable && (
          <Choice
            label="Where it goes"
            options={[
              ["update", "The current run"],
              ["run", "A new run"],
            ]}
            value={kind}
            onChange={setTarget}
          />
        )}
        <small>
          {kind === "update"
            ? "The new glitches are placed in its cloud, without retraining. Old ones stay put."
            : "A new run learns from this data alone, and becomes current when it is complete."}
        </small>
        {kind === "run" && fields.filter(({ name }) => name === "recipe").map(parameter)}
        {kind === "run" && (
          <details>
            <summary>{plural(others.length, "more parameter")}</summary>
            <div className="stack">{others.map(parameter)}</div>
          </details>
        )}
      </Preview>
    </>
  );
}

function Remove({ name, onClick }: { name: string; onClick: () => void }) {
  return (
    <button className="button icon" title={`Leave out ${name}`} onClick={onClick}>
      <X />
    </button>
  );
}
