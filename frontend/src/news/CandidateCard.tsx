import { useState, type FormEvent } from "react";
import { useCanEdit } from "../account/identity";
import type { Run, Schemas } from "../api/client";
import { useFamilies } from "../api/clusters";
import { useEdit } from "../api/edits";
import { label } from "../api/labels";
import { paletteColour } from "../clusters/palette";
import { ExportButton } from "../exports/ExportButton";
import { explore } from "../state/navigation";
import { FamilyInput } from "../ui/FamilyInput";
import { count, figure, glitches, isKnown, utc } from "../ui/format";
import { GpsTime } from "../ui/GpsTime";
import { Fact, Swatch } from "../ui/marks";
import { Refusal } from "../ui/Notice";
import { ScanStrip } from "../ui/ScanStrip";

type Candidate = Schemas["Candidate"];

interface Props {
  run: Run;
  candidate: Candidate;
  number: number;
  revision: number;
  duration: number;
}

const EXAMPLES = 6;
const RANGES = [
  ["frequency", "Frequency", " Hz"],
  ["duration", "Duration", " s"],
  ["snr", "SNR", ""],
] as const;

export function CandidateCard({ run, candidate, number, revision, duration }: Props) {
  const { name, members: ids, first_seen: first, first_seen_utc: date } = candidate;
  const family = useFamilies().data?.find((each) => each.name === name);
  return (
    <section className="card stack candidate" aria-label={`Candidate ${number}`}>
      <header className="row">
        {family && <Swatch colour={paletteColour(family.colour)} />}
        <h3 className="clipped">{name ?? `Candidate ${number}`}</h3>
        {!name && <span className="badge accent">Unnamed</span>}
        <span className="muted">
          {[glitches(candidate.size), ...candidate.detectors].join(" · ")}
        </span>
        <div className="row pushed">
          <ExportButton selection={{ run: run.id, ids }} size={ids.length} />
          <button className="button" onClick={() => explore({ ids })}>
            Explore
          </button>
        </div>
      </header>
      <ScanStrip
        ids={candidate.examples.slice(0, EXAMPLES)}
        run={run.id}
        duration={duration}
        onPick={(glitch) => explore({ ids, glitch })}
      />
      <dl className="facts">
        {isKnown(first) && (
          <Fact name="First seen">
            <GpsTime time={first} />
            <small className="first-seen">{date && utc(date)}</small>
          </Fact>
        )}
        {RANGES.map(
          ([key, title, unit]) =>
            candidate[key] && (
              <Fact key={key} name={title} hint="From the 5th to the 95th percentile">
                {figure(candidate[key].low)}–{figure(candidate[key].high)}
                {unit}
              </Fact>
            ),
        )}
        <Fact name="Novelty" hint="The median. Higher is less familiar">
          {figure(candidate.novelty)}
        </Fact>
      </dl>
      {useCanEdit() && <Naming candidate={candidate} revision={revision} />}
    </section>
  );
}

function Naming({ candidate, revision }: Pick<Props, "candidate" | "revision">) {
  const { members: ids, size, unlabelled, offers } = candidate;
  const edit = useEdit({ quiet: true });
  const [draft, setDraft] = useState<string>();
  const text = draft ?? candidate.name ?? "";
  const name = text.trim();
  const carrying = offers.find((offer) => offer.name === name)?.glitches ?? 0;
  const replaced = size - unlabelled - carrying;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    void edit.apply(label(ids, name), revision).then((done) => done && setDraft(undefined));
  };
  return (
    <form className="stack" onSubmit={submit}>
      <div className="row">
        <FamilyInput
          aria-label="Family name"
          placeholder="Name this family"
          value={text}
          onChange={(event) => setDraft(event.target.value)}
        />
        <button className="button primary" disabled={!name || carrying === size || edit.busy}>
          Label {glitches(size - carrying || size)}
        </button>
        <span className="muted clipped" role="status">
          {name && replaced
            ? `This replaces the labels of ${glitches(replaced)}.`
            : offers.map((offer) => `${count(offer.glitches)} labelled ${offer.name}`).join(", ")}
        </span>
      </div>
      <Refusal error={edit.error} />
    </form>
  );
}
