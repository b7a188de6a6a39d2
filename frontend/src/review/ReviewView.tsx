import { CheckCheck, ListChecks, Undo2 } from "lucide-react";
import { useEffect, useState } from "react";
import { useCanEdit } from "../account/identity";
import type { Run, Schemas } from "../api/client";
import { useFamilies } from "../api/clusters";
import { paletteColour } from "../clusters/palette";
import { go, useParameter } from "../state/navigation";
import { count, plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Swatch } from "../ui/marks";
import { NoRun } from "../ui/NoRun";
import { Notice, Waiting } from "../ui/Notice";
import { AcceptAll } from "./AcceptAll";
import { Preloaded, Suggestion } from "./Suggestion";
import { useQueue, type Queue } from "./useQueue";
import { Verdicts } from "./Verdicts";
import "./review.css";

type Family = Schemas["FamilyRecord"];

const PRELOADED = 3;

export function ReviewView({ runs, run }: { runs: Run[]; run?: Run }) {
  const families = useFamilies();
  if (!run) {
    return (
      <NoRun icon={<ListChecks />} others={runs.length > 0}>
        Once you have labelled a few glitches of a run, those like them come up here to accept or
        reject.
      </NoRun>
    );
  }
  if (!families.data) return <Waiting what="the families" queries={[families]} />;
  return <Desk key={run.id} run={run} families={families.data} />;
}

function Desk({ run, families }: { run: Run; families: Family[] }) {
  const [chosen, choose] = useParameter("review.family");
  const only = families.find(({ id }) => String(id) === chosen);
  const queue = useQueue(
    run,
    families.map(({ id }) => id),
    only?.id,
  );
  const [duration, setDuration] = useState(1);
  const { item, query, unsaved } = queue;
  const familyOf = (id?: number) => families.find((family) => family.id === id);
  const family = familyOf(item?.family);

  useKeys(queue.steps.length ? { u: queue.undo, "Ctrl+z": queue.undo } : {}, { verdicts: true });
  useEffect(() => {
    if (!unsaved) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved]);

  return (
    <>
      <Waitlist {...{ run, families, only, queue, choose }} />
      <section className="review" aria-label="Review">
        {item && family ? (
          <>
            <Suggestion {...{ run, item, family, duration, setDuration }} />
            <Verdicts {...{ queue, item, family, families }} />
          </>
        ) : !query.data || unsaved || queue.behind ? (
          <Waiting what="the suggestions" queries={[query]} />
        ) : (
          <Empty queue={queue} only={only} labelled={families.length > 0} />
        )}
        {queue.upcoming.slice(0, PRELOADED).map(({ glitch, family }) => {
          const name = familyOf(family)?.name;
          return name && <Preloaded key={glitch} {...{ run, glitch, name, duration }} />;
        })}
      </section>
    </>
  );
}

interface ListProps {
  run: Run;
  families: Family[];
  only?: Family;
  queue: Queue;
  choose: (id: string | undefined) => void;
}

function Waitlist({ run, families, only, queue, choose }: ListProps) {
  const [accepting, setAccepting] = useState(false);
  const canEdit = useCanEdit();
  const counts = queue.query.data?.by_family;
  const total = Object.values(counts ?? {}).reduce((sum, each) => sum + each, 0);
  const last = queue.steps.at(-1);
  const decided = queue.steps.filter((step) => !step.skipped).length;
  return (
    <section className="panel side waitlist" aria-label="Suggestions">
      <header className="row">
        <h2>Suggestions</h2>
      </header>
      <ul className="picks side-body scrolls">
        <li>
          <button className="row" aria-pressed={!only} onClick={() => choose(undefined)}>
            <b>All families</b>
            <span className="pushed figures">{counts && count(total)}</span>
          </button>
        </li>
        {families.map(({ id, name, colour }) => (
          <li key={id}>
            <button className="row" aria-pressed={id === only?.id} onClick={() => choose(`${id}`)}>
              <Swatch colour={paletteColour(colour)} />
              <span className="clipped">{name}</span>
              <span className="pushed figures">{counts && count(counts[id] ?? 0)}</span>
            </button>
          </li>
        ))}
      </ul>
      <footer className="stack">
        <div className="breaks" role="status">
          {last?.text}
          <small>
            {queue.unsaved ? "Saving…" : decided > 0 && `${plural(decided, "verdict")}, all saved`}
          </small>
        </div>
        {last && (
          <button className="button" aria-keyshortcuts="U" onClick={queue.undo}>
            <Undo2 /> Undo <kbd className="key">U</kbd>
          </button>
        )}
        <button
          className="button"
          disabled={!canEdit || !queue.query.data?.total || queue.unsaved > 0}
          onClick={() => setAccepting(true)}
        >
          <CheckCheck /> Accept the confident…
        </button>
      </footer>
      {accepting && (
        <AcceptAll
          run={run}
          families={only ? [only] : families}
          onAccept={queue.labelAll}
          onClose={() => setAccepting(false)}
        />
      )}
    </section>
  );
}

function Empty({ queue, only, labelled }: { queue: Queue; only?: Family; labelled: boolean }) {
  if (queue.skipped) {
    return (
      <Notice icon={<ListChecks />} title={`You skipped ${plural(queue.skipped, "suggestion")}`}>
        <button className="button" onClick={queue.revisit}>
          Go through them again
        </button>
      </Notice>
    );
  }
  return (
    <Notice
      icon={labelled ? <CheckCheck /> : <ListChecks />}
      title={only ? `Nothing is waiting for ${only.name}` : "Nothing is waiting"}
    >
      <p>
        {labelled
          ? "No unlabelled glitch is like those that have been labelled. More come up as data arrives, or as you label other kinds."
          : "Suggestions learn from you. Label a few glitches, and those like them come up here, the least certain first."}
      </p>
      <button className="button" onClick={() => go({ view: "explore" })}>
        Go to Explore
      </button>
    </Notice>
  );
}
