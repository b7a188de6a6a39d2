import type { Filters } from "../state/place";

interface Props {
  selection: Filters & { run?: number; ids?: number[] };
  /** How many glitches it holds. */
  size: number;
}

export function ExportButton({ size }: Props) {
  return (
    <button className="button quiet" disabled={!size}>
      Export
    </button>
  );
}
