import { LazyField, SelectField } from "../ui/fields";
import type { Options } from "./choices";

interface Props {
  options: Options;
  onChange: (options: Options) => void;
  /** Asks for a new run by the paper's recipe. */
  onPaper: () => void;
}

const DETECTORS = {
  K1: "KAGRA",
  H1: "LIGO Hanford",
  L1: "LIGO Livingston",
  V1: "Virgo",
  G1: "GEO600",
};

export function OpenData({ options, onChange, onPaper }: Props) {
  const field = (name: keyof Options) => ({
    value: options[name] ?? "",
    onCommit: (text: string) => onChange({ [name]: text }),
  });
  const select = (name: keyof Options) => ({
    value: options[name] ?? "",
    onChange: (event: { target: { value: string } }) => onChange({ [name]: event.target.value }),
  });
  const preset = () => {
    onChange({ gwosc: "K1", observing_run: "O3GK", start: "", end: "", sample_rate: "" });
    onPaper();
  };
  return (
    <>
      <p className="muted">
        The server downloads strain from the Gravitational Wave Open Science Center. The preview
        says how much, and an interrupted download carries on where it stopped.
      </p>
      <div className="row preset">
        <div>
          <h3>KAGRA’s O3GK run</h3>
          <small>April 2020, by the recipe of Oshino et al.: the paper’s analysis.</small>
        </div>
        <button className="button pushed" onClick={preset}>
          Use this preset
        </button>
      </div>
      <div className="fields">
        <SelectField label="Observatory" {...select("gwosc")}>
          <option value="">Choose one</option>
          {Object.entries(DETECTORS).map(([ifo, name]) => (
            <option key={ifo} value={ifo}>
              {ifo} · {name}
            </option>
          ))}
        </SelectField>
        <LazyField
          label="Observing run"
          placeholder="Such as O3GK, or give two times"
          {...field("observing_run")}
        />
        <LazyField label="From" placeholder="GPS time or date" {...field("start")} />
        <LazyField label="Until" placeholder="GPS time or date" {...field("end")} />
        <SelectField label="Sample rate" {...select("sample_rate")}>
          <option value="">As the recipe needs</option>
          <option value="4096">4096 Hz</option>
          <option value="16384">16384 Hz</option>
        </SelectField>
      </div>
    </>
  );
}
