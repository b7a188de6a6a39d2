import { Download } from "lucide-react";
import { useState } from "react";
import type { Filters } from "../state/place";
import { Dialog } from "../ui/Dialog";
import { ExportForm } from "./ExportForm";

interface Props {
  selection: Filters & { run?: number; ids?: number[] };
  /** How many glitches it holds. */
  size: number;
}

export function ExportButton({ selection, size }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="button quiet" disabled={!size} onClick={() => setOpen(true)}>
        <Download /> Export
      </button>
      {open && (
        <Dialog title="Export" wide onClose={() => setOpen(false)}>
          <ExportForm selected={{ selection, size }} />
        </Dialog>
      )}
    </>
  );
}
