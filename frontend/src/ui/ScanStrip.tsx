import { DURATIONS, scanUrl } from "../api/glitches";
import { Choice } from "./Choice";
import "./pages.css";

interface Props {
  ids: number[];
  run: number;
  duration: number;
  onPick?: (id: number) => void;
}

/** Small scans in a grid, whose number of columns is the CSS variable `--columns`. */
export function ScanStrip({ ids, run, duration, onPick }: Props) {
  return (
    <div className="scan-strip">
      {ids.map((id) => {
        const scan = <img key={id} src={scanUrl(id, duration, run)} alt={`Glitch ${id}`} />;
        return onPick ? (
          <button key={id} title={`Inspect glitch ${id}`} onClick={() => onPick(id)}>
            {scan}
          </button>
        ) : (
          scan
        );
      })}
    </div>
  );
}

export function DurationChoice(props: { value: number; onChange: (seconds: number) => void }) {
  const options = DURATIONS.map((seconds) => [seconds, `${seconds} s`] as const);
  return <Choice label="Length of the scans" options={options} {...props} />;
}
