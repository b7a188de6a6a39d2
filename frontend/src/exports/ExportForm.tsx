import { Download } from "lucide-react";
import { useState } from "react";
import { useFamilies } from "../api/clusters";
import { useDownload, type Selection, type Wanted } from "../api/exports";
import { bytes } from "../ui/bytes";
import { Choice } from "../ui/Choice";
import { SelectField, Tick } from "../ui/fields";
import { glitches } from "../ui/format";
import { Refusal, Spinner } from "../ui/Notice";
import { Segments, type Padding } from "./Segments";
import "./exports.css";

interface Props {
  /** What Explore has selected, if the form was opened from there. */
  selected?: { selection: Selection; size: number };
  /** An earlier run, to offer beside the catalog. */
  run?: number;
}

type Kind = Wanted["kind"];

const KINDS: Record<Kind, { title: string; about: string; formats: Record<string, string> }> = {
  table: {
    title: "Table",
    about: "A row for each glitch, with its label. Labels saved this way can be imported again.",
    formats: { csv: "CSV", tsv: "TSV", parquet: "Parquet", hdf5: "HDF5" },
  },
  segments: {
    title: "Segments",
    about: "A flag for each detector, active around these glitches.",
    formats: { ligolw: "LIGO_LW XML", segwizard: "Segwizard text", dqsegdb: "DQSEGDB JSON" },
  },
  hveto: {
    title: "hveto bundle",
    about:
      "These glitches as hveto’s primary triggers, to find the channels that witness them. Its README says how to run it; bring the results back under Data.",
    formats: { zip: "Zip" },
  },
  report: {
    title: "Report",
    about:
      "The paper’s figures and class table for the run, with the inputs, parameters and versions that repeat it. It takes several seconds.",
    formats: { html: "One HTML page", zip: "Zip, with PNG and PDF figures" },
  },
};

export function ExportForm({ selected, run }: Props) {
  const families = useFamilies().data ?? [];
  const scopes = new Map<string, { text: string; selection: Selection }>();
  if (selected) scopes.set("these", { ...selected, text: `These ${glitches(selected.size)}` });
  if (run) scopes.set("run", { text: `All of run ${run}`, selection: { run } });
  scopes.set("all", { text: "The whole catalog", selection: {} });
  for (const { id, name, size } of families) {
    scopes.set(String(id), { text: `${name} (${glitches(size)})`, selection: { family: [name] } });
  }
  const [scope, setScope] = useState([...scopes.keys()][0]);
  const [kind, setKind] = useState<Kind>("table");
  const [formats, setFormats] = useState<Partial<Record<Kind, string>>>({});
  const [latents, setLatents] = useState(false);
  const [padding, setPadding] = useState<Padding>({ before: "0.1", after: "0.1" });
  // A family may be merged away while this is open, and the whole catalog must not take its place.
  const selection = scopes.get(scope)?.selection;
  const download = useDownload(selection!);

  const format = formats[kind] ?? Object.keys(KINDS[kind].formats)[0];
  const segments = { ...padding, before: +padding.before, after: +padding.after };
  const query = {
    format,
    ...(kind === "table" && { latents }),
    ...(kind === "segments" && segments),
  };
  return (
    <div className="stack export" onChange={() => download.isPending || download.reset()}>
      <Choice
        label="What to export"
        options={Object.entries(KINDS).map(([name, { title }]) => [name as Kind, title])}
        value={kind}
        onChange={setKind}
      />
      <p className="muted">{KINDS[kind].about}</p>
      <div className="fields">
        <SelectField
          label="Glitches"
          value={scope}
          onChange={({ target }) => setScope(target.value)}
        >
          {!selection && <option value={scope}>Choose again</option>}
          {[...scopes].map(([key, { text }]) => (
            <option key={key} value={key}>
              {text}
            </option>
          ))}
        </SelectField>
        <SelectField
          label="Format"
          value={format}
          onChange={({ target }) => setFormats({ ...formats, [kind]: target.value })}
        >
          {Object.entries(KINDS[kind].formats).map(([name, text]) => (
            <option key={name} value={name}>
              {text}
            </option>
          ))}
        </SelectField>
      </div>
      {kind === "table" && (
        <Tick
          label="Include the latents"
          hint="Each glitch’s coordinates in the model’s latent space."
          checked={latents}
          onChange={setLatents}
        />
      )}
      {kind === "segments" && selection && (
        <Segments
          selection={selection}
          padding={padding}
          onChange={setPadding}
          options={segments}
        />
      )}
      <Refusal error={download.error} />
      <div className="actions">
        <span className="muted clipped" role="status">
          {download.isPending && "Making the file…"}
          {download.data && `Saved ${download.data.name} (${bytes(download.data.bytes)})`}
        </span>
        <button
          className="button primary"
          disabled={!selection || download.isPending}
          onClick={() => download.mutate({ kind, query } as Wanted)}
        >
          {download.isPending ? <Spinner /> : <Download />} Download
        </button>
      </div>
    </div>
  );
}
