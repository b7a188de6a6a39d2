/**
 * The queue of suggestions. A verdict shows the next at once, and is saved behind it, in order.
 *
 * Every verdict reorders the server's list, so the suggestion on show is held still: no one must
 * accept what took its place as they pressed the key.
 */

import { useRef, useState } from "react";
import { useAuthor } from "../account/identity";
import { refresh, type Run, type Schemas } from "../api/client";
import { currentEdits, remember, tell, type Change, type LabelEvent } from "../api/edits";
import { label, undoEvent } from "../api/labels";
import { reject, useSuggestions } from "../api/suggestions";

export type Item = Schemas["Suggestion"] & { revision: number };

interface Step {
  text: string;
  /** What it decided, unless it was many at once. */
  item?: Item;
  skipped?: boolean;
  /** Filled in as they are saved. */
  events: LabelEvent[];
}

/** `known` has the ids of the families in use, and `family` narrows the queue to one. */
export function useQueue(run: Run, known: number[], family: number | undefined) {
  const query = useSuggestions(run, family);
  const { unsaved, enqueue, save } = useSaving();
  const [steps, setSteps] = useState<Step[]>([]);
  const [savedAt, setSavedAt] = useState(new Map<Step, number>());
  const [held, setHeld] = useState<Item>();
  const undoneAt = useRef(new Map<number | undefined, number>());

  const revision = query.data?.revision ?? 0;
  // A step hides its glitch only until the server's list takes account of it.
  const ahead = steps.filter((step) => (savedAt.get(step) ?? Infinity) > revision);
  const hidden = new Map(ahead.map((step) => [step.item?.glitch, step]));
  const fits = (each: Schemas["Suggestion"]) =>
    known.includes(each.family) && each.family === (family ?? each.family);
  const listed = query.data?.items.filter(fits) ?? [];
  const waiting = listed.filter(({ glitch }) => !hidden.has(glitch));
  // After a verdict on many, the whole list is out of date.
  const next = waiting.length && !hidden.has(undefined) ? { ...waiting[0], revision } : undefined;
  const item = held && fits(held) ? held : next;
  if (item !== held) setHeld(item);

  function take(step: Step, changes: Change[], seen: number) {
    setSteps((steps) => [...steps, step]);
    setHeld(undefined);
    if (step.skipped) return;
    enqueue(`Not saved: ${step.text}.`, async () => {
      // The analyst's own undo is no colleague's change to be warned of.
      const own = step.item ? (undoneAt.current.get(step.item.glitch) ?? 0) : 0;
      try {
        for (const change of changes) step.events.push(await save(change, Math.max(seen, own)));
      } finally {
        const last = step.events.at(-1);
        if (last) setSavedAt((all) => new Map(all).set(step, last.revision));
        else setSteps((steps) => steps.filter((other) => other !== step));
      }
    });
  }

  const decide = (item: Item, text: string, change: Change) =>
    take({ text, item, events: [] }, [change], item.revision);

  return {
    query,
    item,
    upcoming: waiting.filter(({ glitch }) => glitch !== item?.glitch),
    left: (query.data?.total ?? 0) - (listed.length - waiting.length),
    skipped: listed.filter(({ glitch }) => hidden.get(glitch)?.skipped).length,
    /** Whether the server's list has yet to catch up. */
    behind: query.isPlaceholderData || ahead.some((step) => !step.skipped),
    steps,
    unsaved,

    label: (item: Item, name: string) =>
      decide(item, `Labelled glitch ${item.glitch} “${name}”`, label([item.glitch], name)),
    reject: (item: Item, name: string) =>
      decide(item, `Rejected “${name}” for glitch ${item.glitch}`, reject(item)),
    skip: (item: Item) =>
      take({ text: `Skipped glitch ${item.glitch}`, item, skipped: true, events: [] }, [], 0),
    labelAll: (text: string, members: Map<string, number[]>, seen: number) => {
      const changes = [...members].map(([name, ids]) => label(ids, name));
      take({ text, events: [] }, changes, seen);
    },
    revisit: () => setSteps((steps) => steps.filter((step) => !step.skipped)),
    undo: () => {
      const step = steps.at(-1);
      if (!step) return;
      setSteps(steps.slice(0, -1));
      setHeld(step.item);
      if (step.skipped) return;
      enqueue(`Not undone: ${step.text}.`, async () => {
        for (const { id } of step.events.toReversed()) {
          undoneAt.current.set(step.item?.glitch, (await save(undoEvent(id))).revision);
        }
      });
    },
  };
}

export type Queue = ReturnType<typeof useQueue>;

/** Unlike other edits, these neither wait for the page to refresh nor stop to ask anything. */
function useSaving() {
  const author = useAuthor();
  const [unsaved, setUnsaved] = useState(0);
  const line = useRef(Promise.resolve());

  const enqueue = (failure: string, work: () => Promise<void>) => {
    setUnsaved((count) => count + 1);
    const mine = line.current
      .then(work)
      .catch((error: Error) => tell({ text: `${failure} ${error.message}`, failed: true }))
      .finally(() => {
        setUnsaved((count) => count - 1);
        if (line.current === mine) void refresh();
      });
    line.current = mine;
  };

  const save = async (change: Change, revision?: number) => {
    const event = (await change({ author, revision }))!;
    const { news } = currentEdits();
    remember(event);
    tell(news?.failed ? news : undefined); // by now the analyst is several glitches on
    return event;
  };

  return { unsaved, enqueue, save };
}
