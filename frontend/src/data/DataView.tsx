import type { Run } from "../api/client";

export function DataView({ run }: { runs: Run[]; run?: Run }) {
  return <p className="notice">Run {run?.id}</p>;
}
