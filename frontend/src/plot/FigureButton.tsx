import { ImageDown } from "lucide-react";
import { tell } from "../api/edits";
import { saveFigure, type Figure } from "./figure";

/** `what` finishes the sentence "Download … as a figure". */
export function FigureButton({ what, figure }: { what: string; figure: () => Figure }) {
  const save = () =>
    void saveFigure(figure()).catch((error: Error) =>
      tell({ text: `The figure could not be drawn. ${error.message}`, failed: true }),
    );
  return (
    <button className="button icon" title={`Download ${what} as a figure`} onClick={save}>
      <ImageDown />
    </button>
  );
}
