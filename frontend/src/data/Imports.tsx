/** Labels and hveto's results. Each is tried first, and imported once its outcome has been seen. */

import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAuthor } from "../account/identity";
import type { Schemas } from "../api/client";
import { importHveto, importLabels, type Importing } from "../api/data";
import { Tick } from "../ui/fields";
import { FileDrop } from "../ui/FileDrop";
import { count, glitches, plural } from "../ui/format";
import { Refusal, Spinner } from "../ui/Notice";
import { Lines, skippedLines, type Line } from "./IntakeSummary";

export function ImportLabels() {
  const author = useAuthor();
  return (
    <Import<Schemas["LabelImport"]>
      about="Rows are matched by source_id, or else by detector and time, so the table may come from another installation. The import is one step in the history, which can be undone."
      hint="CSV, TSV, Parquet or HDF5, with a label column."
      what="label"
      send={(importing) => importLabels({ ...importing, author })}
      changes={(found) => found.labelled}
      taken={(found) => [
        [`${count(found.matched)} of ${plural(found.rows, "row")} match a glitch`],
        ...counted([
          [found.labelled, "to label", sizes(found.families)],
          [found.overwritten, "of those in place of another label"],
          [found.unchanged, "with that label already"],
        ]),
      ]}
      left={(found) => [
        ...counted([
          [found.blank, "with no label"],
          [found.invalid, "with a label that cannot be a name"],
          [found.unmatched, "with no glitch here"],
          [found.conflicting, "with another label"],
        ]),
        ...found.problems.map(({ line, reason }): Line => [`Line ${line}`, reason]),
      ]}
    />
  );
}

export function ImportHveto() {
  return (
    <Import<Schemas["HvetoImport"]>
      about="Each glitch in hveto’s vetoed segments gets the auxiliary channel that won that round as its witness. Explore can then colour the cloud by it."
      hint="A zip of hveto’s output folder, or its summary-stats file and its vetoed segments."
      what="witness"
      many="witnesses"
      multiple
      send={importHveto}
      changes={(found) => found.added}
      taken={(found) => [
        ...found.rounds.map((round): Line => [
          `Round ${round.round}: ${round.channel}`,
          `${glitches(round.glitches)} in ${plural(round.segments, "segment")}`,
        ]),
        ...counted([[found.unchanged, "with that witness already"]]),
      ]}
      left={(found) => [
        ...counted([[found.conflicting, "with another witness"]]),
        ...skippedLines(found.skipped),
      ]}
    />
  );
}

const counted = (tallies: [number, string, string?][]): Line[] =>
  tallies
    .filter(([size]) => size)
    .map(([size, text, detail]) => [`${count(size)} ${text}`, detail]);

const sizes = (families: Record<string, number>) =>
  Object.entries(families)
    .map(([name, size]) => `${name} ${count(size)}`)
    .join(", ");

interface Props<T> {
  about: ReactNode;
  hint: string;
  what: string;
  many?: string;
  multiple?: boolean;
  send: (importing: Importing) => Promise<T>;
  changes: (outcome: T) => number;
  taken: (outcome: T) => Line[];
  left: (outcome: T) => Line[];
}

function Import<T>({ what, many = `${what}s`, ...props }: Props<T>) {
  const { mutate, data, variables, error, isPending } = useMutation({ mutationFn: props.send });
  // A mutation shows its variables a moment late, in which the tick would spring back.
  const [overwrite, setOverwrite] = useState(false);
  const tryOut = (files: File[], overwrite: boolean) => {
    setOverwrite(overwrite);
    mutate({ files, overwrite, dry_run: true });
  };
  const changes = data ? plural(props.changes(data), what, many) : "";
  return (
    <>
      <p className="muted">{props.about}</p>
      <FileDrop
        label={
          props.multiple ? "Drop files here, or choose some" : "Drop a file here, or choose one"
        }
        hint={props.hint}
        multiple={props.multiple}
        onFiles={(files) => tryOut(files, false)}
      />
      {variables && (
        <h3 className="row">
          <span className="clipped">{variables.files.map(({ name }) => name).join(", ")}</span>
          {isPending && <Spinner />}
        </h3>
      )}
      <Refusal error={error} />
      {data && variables?.dry_run && (
        <>
          <Lines title="Recognised" tone="good" lines={props.taken(data)} />
          <Lines title="Skipped" tone="warning" lines={props.left(data)} />
        </>
      )}
      {data && !variables?.dry_run ? (
        <p className="callout good" role="status">
          <CircleCheck /> Imported {changes}.
        </p>
      ) : (
        variables &&
        !error && (
          <div className="row">
            <Tick
              label={`Replace ${many} that differ`}
              checked={overwrite}
              onChange={(ticked) => tryOut(variables.files, ticked)}
            />
            <button
              className="button primary pushed"
              disabled={!data || !props.changes(data)}
              onClick={() => mutate({ ...variables, overwrite, dry_run: false })}
            >
              Import {changes}
            </button>
          </div>
        )
      )}
    </>
  );
}
