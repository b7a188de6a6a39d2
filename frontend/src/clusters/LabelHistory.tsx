import { History, Undo2 } from "lucide-react";
import { useState } from "react";
import { useLabelEvents, useUndo } from "../api/clusters";
import { glitches, moment } from "../ui/format";
import { Refusal } from "../ui/Notice";

/** The latest naming that still stands, or on request the whole recent history, with undo. */
export function LabelHistory() {
  const [open, setOpen] = useState(false);
  const events = useLabelEvents().data?.filter((event) => event.undoes === null) ?? [];
  const undo = useUndo();
  if (!events.length) return null;
  const shown = open ? events : [events.find((event) => !event.undone) ?? events[0]];
  return (
    <footer className="history">
      <button
        className="button icon"
        title="History of names"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <History />
      </button>
      <div className="scrolls">
        {shown.map((event) => (
          <div key={event.id} className="row">
            <div className="clipped" title={event.description}>
              {event.undone ? <s>{event.description}</s> : event.description}
              <small className="clipped">
                {[glitches(event.glitches), event.author, moment(event.created)]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </div>
            <button
              className="button icon pushed"
              title={event.undone ? "Undone" : "Undo"}
              disabled={event.undone || undo.isPending}
              onClick={() => undo.mutate(event.id)}
            >
              <Undo2 />
            </button>
          </div>
        ))}
        <Refusal error={undo.error} />
      </div>
    </footer>
  );
}
