import { Info } from "lucide-react";
import type { Schemas } from "../api/client";
import { useSegmentPreview, type SegmentOptions, type Selection } from "../api/exports";
import { SelectField, TextField, Tick } from "../ui/fields";
import { count, figure, percent, plural, span } from "../ui/format";
import { Fact } from "../ui/marks";
import { Refusal, Waiting } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";

/** The options, with the seconds as they are being typed. */
export type Padding = Omit<SegmentOptions, "before" | "after"> & { before: string; after: string };

interface Props {
  selection: Selection;
  padding: Padding;
  options: SegmentOptions;
  onChange: (padding: Padding) => void;
}

/** The padding of segments, and what they would cost and catch as a veto. */
export function Segments({ selection, padding, options, onChange }: Props) {
  const [settled, isSettled] = useSettled(options);
  const preview = useSegmentPreview(selection, settled);
  return (
    <>
      <div className="fields padding">
        {(["before", "after"] as const).map((side) => (
          <TextField
            key={side}
            label={`Seconds ${side}`}
            type="number"
            min={0}
            step={0.1}
            placeholder="0"
            value={padding[side]}
            onChange={({ target }) => onChange({ ...padding, [side]: target.value })}
          />
        ))}
        <SelectField
          label="Around"
          value={padding.around}
          onChange={({ target }) =>
            onChange({ ...padding, around: target.value as Padding["around"] })
          }
        >
          <option value="extent">The whole glitch</option>
          <option value="peak">Its peak</option>
        </SelectField>
        <Tick
          label="Whole seconds"
          checked={padding.whole_seconds ?? false}
          onChange={(whole_seconds) => onChange({ ...padding, whole_seconds })}
        />
      </div>
      {preview.error ? (
        <Refusal error={preview.error} />
      ) : preview.data ? (
        <div className="stack" aria-busy={!isSettled || preview.isPlaceholderData}>
          {preview.data.items.map((flag) => (
            <Flag key={flag.ifo} flag={flag} />
          ))}
          <p className="callout">
            <Info /> {preview.data.notice}
          </p>
        </div>
      ) : (
        <Waiting what="the dead time" queries={[preview]} />
      )}
    </>
  );
}

function Flag({ flag }: { flag: Schemas["FlagSummary"] }) {
  const caught = flag.families.map(
    ({ name, flagged, glitches }) =>
      `${name ?? "unlabelled"} ${count(flagged)} of ${count(glitches)}`,
  );
  return (
    <section className="stack flag" aria-label={`The flag of ${flag.ifo}`}>
      <h3 className="breaks">{flag.name}</h3>
      <dl className="facts headline">
        <Fact name="Dead time" hint="Active time over known time">
          {percent(flag.dead_time)}
        </Fact>
        <Fact name="Efficiency" hint="The share of all glitches that peak in active time">
          {percent(flag.efficiency)}
        </Fact>
        <Fact name="Efficiency ÷ dead time" hint="1 is no better than chance">
          {figure(flag.efficiency_over_dead_time)}
        </Fact>
      </dl>
      <small className="breaks">
        {plural(flag.segments, "segment")}, covering {span(flag.active_seconds)} of{" "}
        {span(flag.known_seconds)}
        {flag.known_assumed && " (inferred from triggers that came with no livetime)"}. Flagged:{" "}
        {caught.join(", ") || "none"}.
      </small>
    </section>
  );
}
