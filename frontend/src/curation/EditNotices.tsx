import { X } from "lucide-react";
import { useEffect } from "react";
import { tell, useEdit, useEdits } from "../api/edits";
import { undoLatest } from "../api/labels";
import { Dialog } from "../ui/Dialog";
import { useKeys } from "../ui/keys";
import "./curation.css";

/** Says what an edit did and offers to undo it, or asks what to do when someone got there first. */
export function EditNotices() {
  const { news, conflict } = useEdits();
  const { allowed, apply } = useEdit();
  const undo = () => void apply(undoLatest("done"));
  const redo = () => void apply(undoLatest("undone"));
  useKeys(allowed ? { "Ctrl+z": undo, "Ctrl+Shift+z": redo, "Ctrl+y": redo } : {});
  useEffect(() => {
    if (!news || news.failed) return;
    const timer = setTimeout(() => tell(undefined), news.undoes === undefined ? 3500 : 7000);
    return () => clearTimeout(timer);
  }, [news]);

  return (
    <>
      <div className="toast-holder" aria-live="polite">
        {news && (
          <div className="toast row" role={news.failed ? "alert" : undefined}>
            <p className={news.failed ? "refusal" : undefined}>{news.text}</p>
            {news.undoes !== undefined && (
              <button className="button" onClick={news.undoes ? redo : undo}>
                {news.undoes ? "Redo" : "Undo"}
              </button>
            )}
            <button className="button icon" title="Dismiss" onClick={() => tell(undefined)}>
              <X />
            </button>
          </div>
        )}
      </div>
      {conflict && (
        <Dialog title="Someone changed this first" onClose={() => conflict.decide(false)}>
          <p className="breaks">{conflict.text}</p>
          <p className="muted">
            Your change has not been made. If you overwrite theirs, both stay in the history.
          </p>
          <div className="actions">
            <button className="button" onClick={() => conflict.decide(true)}>
              Overwrite
            </button>
            <button className="button primary" onClick={() => conflict.decide(false)}>
              Look again
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
