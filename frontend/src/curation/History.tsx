import { History as Clock, Redo2, Undo2 } from "lucide-react";
import { useEdit } from "../api/edits";
import { undoEvent, useLabelEvents } from "../api/labels";
import { count, glitches, moment } from "../ui/format";
import { Notice, Waiting } from "../ui/Notice";
import "./curation.css";

/** Everyone's changes to labels, families and clusters, the latest first. */
export function History() {
  const query = useLabelEvents();
  const { allowed, busy, apply } = useEdit();
  const events = query.data?.pages.flat();
  if (!events) return <Waiting what="the history" queries={[query]} />;
  if (!events.length) {
    return (
      <Notice icon={<Clock />} title="Nothing has been changed">
        <p>Every name, label, split and merge will be listed here, and can be undone.</p>
      </Notice>
    );
  }
  return (
    <ol className="history scrolls" tabIndex={allowed ? undefined : 0}>
      {events.map(({ id, description, author, created, glitches: size, replaced, undone }) => {
        const redoes = description.startsWith("Undid: ");
        const effect =
          size > 0 &&
          glitches(size) + (replaced && !redoes ? `, ${count(replaced)} had a label` : "");
        return (
          <li key={id} className="row">
            <div>
              {undone ? <s>{description}</s> : description}
              <small>{[author, moment(created), effect].filter(Boolean).join(" · ")}</small>
            </div>
            {allowed && !undone && (
              <button
                className="button icon pushed"
                title={redoes ? "Redo" : "Undo"}
                disabled={busy}
                onClick={() => void apply(undoEvent(id))}
              >
                {redoes ? <Redo2 /> : <Undo2 />}
              </button>
            )}
          </li>
        );
      })}
      {query.hasNextPage && (
        <li>
          <button className="button" onClick={() => void query.fetchNextPage()}>
            Earlier changes
          </button>
        </li>
      )}
    </ol>
  );
}
