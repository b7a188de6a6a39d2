import { FolderInput } from "lucide-react";
import type { ReactNode } from "react";
import { go, openRun, usePlace } from "../state/navigation";
import { Notice } from "./Notice";

interface Props {
  icon: ReactNode;
  /** What the view is for, as a sentence. */
  children: ReactNode;
  /** Whether the catalog has other runs. */
  others?: boolean;
}

/** Stand in for a view that needs a run. */
export function NoRun({ icon, children, others }: Props) {
  const { run } = usePlace();
  return (
    <Notice icon={icon} title={others ? `This catalog has no run ${run}` : "There is no run yet"}>
      <p>{children}</p>
      {others ? (
        <button className="button" onClick={() => openRun(undefined)}>
          Show the current run
        </button>
      ) : (
        <AddDataButton />
      )}
    </Notice>
  );
}

export function AddDataButton() {
  return (
    <button className="button primary" onClick={() => go({ view: "data", own: undefined })}>
      <FolderInput /> Add data
    </button>
  );
}
