import { Play } from "lucide-react";
import { useState, type FormEvent } from "react";
import { useCanEdit, VIEWER_NOTE } from "../account/identity";
import type { Run } from "../api/client";
import { useParameters, useStartJob } from "../api/jobs";
import { useEstimate } from "../api/lineage";
import { changesOf, type Field, type Values } from "../jobs/fields";
import { Parameter, type Edits } from "../jobs/Parameter";
import { go } from "../state/navigation";
import { Choice } from "../ui/Choice";
import { glitches, plural, span } from "../ui/format";
import { Refusal, Waiting } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";

type Redo = "model" | "map" | "clusters";
type Part = "data" | Redo | "training";

const REDO: Record<Redo, { text: string; about: string; parts: Part[] }> = {
  model: {
    text: "Everything",
    about: "Trains a new model, then makes its map and clusters.",
    parts: ["data", "model", "training", "map", "clusters"],
  },
  map: {
    text: "Map and clusters",
    about: "Keeps the model, and lays out the cloud again.",
    parts: ["map", "clusters"],
  },
  clusters: {
    text: "Clusters only",
    about: "Keeps the model and the cloud.",
    parts: ["clusters"],
  },
};

const TITLES = {
  data: "Data",
  model: "Model",
  training: "Training",
  map: "Map",
  clusters: "Clusters",
};

/** The rest are of the data, if they begin with `learn_`, or else of training. */
const PARTS: [Part, string[]][] = [
  ["model", ["recipe", "warm_start", "epochs", "seed"]],
  ["map", ["map_neighbours", "min_dist"]],
  ["clusters", ["clustering", "k", "cluster_space"]],
];

const isCut = (name: string) => name.startsWith("learn_");
const partOf = ({ name }: Field): Part =>
  PARTS.find(([, names]) => names.includes(name))?.[0] ?? (isCut(name) ? "data" : "training");

export function RetrainForm({ run }: { run: Run }) {
  const schema = useParameters();
  if (!schema.data) return <Waiting what="the parameters" queries={[schema]} />;
  return <Form key={run.id} run={run} fields={schema.data.retrain} recipes={schema.data.recipes} />;
}

function Form(props: { run: Run; fields: Field[]; recipes: Record<string, Values> }) {
  const { run, recipes } = props;
  const canEdit = useCanEdit();
  const start = useStartJob();
  const [redo, setRedo] = useState<Redo>("model");
  const [edits, setEdits] = useState<Edits>({});
  const { parts, about } = REDO[redo];
  const fields = props.fields
    .filter((field) => field.name !== "redo" && parts.includes(partOf(field)))
    .map((field) => (field.name === "learn_ifo" ? { ...field, choices: run.detectors } : field));

  // As on the server, another recipe starts from its own values, and keeps only the run's cuts.
  const { recipe } = run.parameters;
  const switched = redo === "model" && edits.recipe !== recipe && recipes[edits.recipe];
  const base: Values = { ...run.parameters, ...switched, recipe };
  const changes = changesOf(fields, base, edits);
  const changed = Object.keys(changes).length;
  const request = redo === "model" ? changes : { ...changes, redo };
  const [settled, isSettled] = useSettled(request);
  const estimate = useEstimate(run, settled);
  const stale = !isSettled || estimate.isPlaceholderData;

  const submit = (event: FormEvent) => {
    event.preventDefault();
    start.mutate(
      { ...request, kind: "retrain" },
      { onSuccess: (job) => go({ view: "jobs", job: job.id }) },
    );
  };
  const section = (part: Part) => {
    const own = fields.filter((field) => partOf(field) === part);
    const value = (name: string) => (name in changes ? changes[name] : base[name]);
    const cuts = own.filter(({ name }) => value(name) !== null).length;
    const edited = own.filter(({ name }) => name in changes).length;
    const note =
      part === "data"
        ? cuts
          ? plural(cuts, "cut")
          : "every glitch"
        : edited > 0 && plural(edited, "change");
    return (
      <details key={`${part}-${redo}`} open={part === redo || redo !== "model"}>
        <summary>
          {TITLES[part]} <small>{note}</small>
        </summary>
        <div className="stack">
          {part === "data" && (
            <small>Only glitches that pass are learnt. The rest are then placed among them.</small>
          )}
          {own.map((field) => (
            <Parameter
              key={field.name}
              {...{ field, base, edits }}
              onEdit={setEdits}
              empty={part === "data" ? "any" : undefined}
            />
          ))}
        </div>
      </details>
    );
  };

  return (
    <>
      <div className="redo stack">
        <Choice
          label="What to redo"
          options={Object.entries(REDO).map(([name, { text }]) => [name as Redo, text])}
          value={redo}
          onChange={setRedo}
        />
        <small>{about} Every label stays as it is.</small>
      </div>
      <form
        className="retrain"
        onSubmit={submit}
        // The browser cannot point at a bad value that is folded away.
        onInvalid={(event) =>
          (event.target as Element).closest("details")?.setAttribute("open", "")
        }
      >
        <div className="scrolls">
          <fieldset disabled={!canEdit}>{parts.map(section)}</fieldset>
        </div>
        <footer className="stack">
          <Refusal error={estimate.error ?? start.error} />
          {estimate.data && (
            <p role="status" aria-busy={stale} className={stale ? "muted" : undefined}>
              <b>About {span(estimate.data.seconds)}</b> for {glitches(estimate.data.glitches)}
              <small>
                {estimate.data.measured
                  ? "Judging by the earlier runs here."
                  : "Judging by two typical CPU cores, as no run here was like it."}
              </small>
            </p>
          )}
          {!canEdit && <small>{VIEWER_NOTE}</small>}
          <div className="row">
            <button
              className="button primary"
              disabled={!canEdit || start.isPending || (isSettled && estimate.isError)}
            >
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
    </>
  );
}
