import type { Run } from "../api/client";
import { exampleUrl } from "../api/diagnostics";
import { inspect } from "../state/navigation";

export function Reconstructions({ run, examples }: { run: Run; examples: number[] }) {
  return (
    <div className="reconstructions">
      <div className="pair">
        <small>Input</small>
        <small>Reconstruction</small>
      </div>
      {examples.map((id) => (
        <button
          key={id}
          className="pair"
          title={`Inspect glitch ${id}`}
          onClick={() => inspect(id)}
        >
          {(["input", "reconstruction"] as const).map((side) => (
            <img key={side} src={exampleUrl(run, id, side)} alt={`Glitch ${id}: ${side}`} />
          ))}
        </button>
      ))}
    </div>
  );
}
