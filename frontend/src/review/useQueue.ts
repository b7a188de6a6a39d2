/**
 * The queue of suggestions. A verdict shows the next at once, and is saved behind it, in order.
 *
 * Every verdict reorders the server's list, so the suggestion on show is held still: no one must
 * accept what took its place as they pressed the key.
 */

import { useRef, useState } from "react";
import { useAuthor } from "../account/identity";
import { refresh, type Run, type Schemas } from "../api/client";
import { postLabels, postRejection, postUndo, type LabelEvent } from "../api/labelling";
import { useSuggestions } from "../api/suggestions";

export type Item = Schemas["Suggestion"] & { revision: number };

export interface Step {
  text: string;
  /** What it decided, unless it was many at once. */
  item?: Item;
  skipped?: boolean;
  /** Filled in as they are saved. */
  events: LabelEvent[];
}

type Save = () => Promise<LabelEvent>;

/** `known` has the ids of the families in use, and `family` narrows the queue to one. */
export function useQueue(run: Run, known: number[], family: number | undefined) {
  const query = useSuggestions(run, family);
  const author = useAuthor();
  const [steps, setSteps] = useState<Step[]>([]);
  const [saved, setSaved] = useState(new Map<Step, number>());
  const [held, setHeld] = useState<Item>();
  const [error, setError] = useState<Error | null>(null);
  const [unsaved, setUnsaved] = useState(0);
  const line = useRef<Promise<void>>(Promise.resolve());
  const undoneAt = useRef(new Map<number, number>());

  const revision = query.data?.revision ?? 0;
  // A step hides its glitch only until the server's list takes account of it.
  const ahead = steps.filter((step) => (saved.get(step) ?? Infinity) > revision);
  const hidden = new Map(ahead.map((step) => [step.item?.glitch, step]));
  const fits = (each: Schemas["Suggestion"]) =>
    known.includes(each.family) && each.family === (family ?? each.family);
  const listed = query.data?.items.filter(fits) ?? [];
  const waiting = listed.filter(({ glitch }) => !hidden.has(glitch));
  const skipped = listed.filter(({ glitch }) => hidden.get(glitch)?.skipped).length;
  // After a verdict on many, the whole list is out of date.
  const next = waiting.length && !hidden.has(undefined) ? { ...waiting[0], revision } : undefined;
  const item = held && fits(held) ? held : next;
  if (item !== held) setHeld(item);

  function send(work: () => Promise<void>, failure: string) {
    setUnsaved((count) => count + 1);
    const mine = line.current
      .then(work)
      .catch((cause: Error) => setError(new Error(`${failure} ${cause.message}`)))
      .finally(() => {
        setUnsaved((count) => count - 1);
        if (line.current === mine) void refresh();
      });
    line.current = mine;
  }

  function take(step: Step, saves: Save[]) {
    setSteps((steps) => [...steps, step]);
    setHeld(undefined);
    if (!saves.length) return;
    send(async () => {
      try {
        for (const save of saves) step.events.push(await save());
      } finally {
        const last = step.events.at(-1);
        if (last) setSaved((saved) => new Map(saved).set(step, last.revision));
        else setSteps((steps) => steps.filter((other) => other !== step));
      }
    }, `Not saved: ${step.text}.`);
  }

  /** The analyst's own undo is no colleague's change to be warned of. */
  const seen = (item: Item) => Math.max(item.revision, undoneAt.current.get(item.glitch) ?? 0);

  return {
    query,
    item,
    upcoming: waiting.filter(({ glitch }) => glitch !== item?.glitch),
    left: (query.data?.total ?? 0) - (listed.length - waiting.length),
    skipped,
    /** Whether the server's list has yet to catch up. */
    behind: query.isPlaceholderData || ahead.some((step) => !step.skipped),
    steps,
    unsaved,
    /** Stays until it is dismissed, since by then the analyst is several glitches on. */
    error,
    dismiss: () => setError(null),

    label: (item: Item, name: string) => {
      take({ text: `Labelled glitch ${item.glitch} “${name}”`, item, events: [] }, [
        () => postLabels({ ids: [item.glitch], family: name, author, revision: seen(item) }),
      ]);
    },
    reject: (item: Item, name: string) => {
      take({ text: `Rejected “${name}” for glitch ${item.glitch}`, item, events: [] }, [
        () =>
          postRejection({ ids: [item.glitch], family: item.family, author, revision: seen(item) }),
      ]);
    },
    skip: (item: Item) => {
      take({ text: `Skipped glitch ${item.glitch}`, item, skipped: true, events: [] }, []);
    },
    labelAll: (text: string, members: Map<string, number[]>, revision: number) => {
      const saves = [...members].map(
        ([name, ids]) =>
          () =>
            postLabels({ ids, family: name, author, revision }),
      );
      take({ text, events: [] }, saves);
    },
    revisit: () => setSteps((steps) => steps.filter((step) => !step.skipped)),
    undo: () => {
      const step = steps.at(-1);
      if (!step) return;
      setSteps(steps.slice(0, -1));
      setHeld(step.item);
      if (step.skipped) return;
      send(async () => {
        for (const event of step.events.toReversed()) {
          const { revision } = await postUndo(event.id, author);
          if (step.item) undoneAt.current.set(step.item.glitch, revision);
        }
      }, `Not undone: ${step.text}.`);
    },
  };
}

export type Queue = ReturnType<typeof useQueue>;
