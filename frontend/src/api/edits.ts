/** How every edit is sent: with its author, without overwriting unseen work, and ready to undo. */

import { useMutation } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { useAuthor, useCanEdit } from "../account/identity";
import { answer, api, Refused, type Schemas } from "./client";

export type LabelEvent = Schemas["EventRecord"];
/** Sends an edit, and gives its event if it changed anything. */
export type Change = (stamp: Schemas["Edit"]) => Promise<LabelEvent | null | undefined>;

interface Edits {
  /** This tab's events that stand, the latest last, and the undoings that can be taken back. */
  done: LabelEvent[];
  undone: LabelEvent[];
  /** What to tell the analyst. */
  news?: { text: string; failed?: boolean; undoes?: boolean };
  conflict?: { text: string; decide: (overwrite: boolean) => void };
}

let edits: Edits = { done: [], undone: [] };
const listeners = new Set<() => void>();

function update(change: Partial<Edits>) {
  edits = { ...edits, ...change };
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useEdits = () => useSyncExternalStore(subscribe, () => edits);
export const currentEdits = () => edits;
export const tell = (news: Edits["news"]) => update({ news });

let seen: number | undefined;

/** Note the revision on the screen as a selection is made. Edits of it are checked against that. */
export function lookAt(revision: number): void {
  seen = Math.max(seen ?? 0, revision);
}

/** Put one of this tab's events where Ctrl+Z finds it. */
export function remember(event: LabelEvent): void {
  lookAt(event.revision);
  const others = (events: LabelEvent[]) => events.filter(({ id }) => id !== event.undoes);
  const [done, undone] = [others(edits.done), others(edits.undone)];
  const undoes = event.undoes !== null && undone.length === edits.undone.length;
  const news = { text: event.description, undoes };
  if (undoes) update({ news, done, undone: [...undone, event] });
  else update({ news, done: [...done, event], undone: event.undoes === null ? [] : undone });
}

/** Drop an event that can no longer be undone, so that it does not block those before it. */
export function forget(event: LabelEvent): void {
  const others = (events: LabelEvent[]) => events.filter((other) => other !== event);
  update({ done: others(edits.done), undone: others(edits.undone) });
}

/** Return whether the change was made. It is not if the analyst would rather look again. */
async function send(change: Change, stamp: Schemas["Edit"]): Promise<boolean> {
  try {
    const event = await change(stamp);
    if (event) remember(event);
    return true;
  } catch (error) {
    if (!(error instanceof Refused && error.problem?.stale)) throw error;
    const revision = (await answer(api.GET("/api/v1/health"))).revision ?? 0;
    const overwrite = await new Promise<boolean>((decide) =>
      update({ conflict: { text: error.message, decide } }),
    );
    update({ conflict: undefined });
    lookAt(revision);
    return overwrite && send(change, { ...stamp, revision });
  }
}

/** `quiet` leaves a refusal for the caller to show beside its control. */
export function useEdit({ quiet = false } = {}) {
  const author = useAuthor();
  const mutation = useMutation({
    // One at a time, so that quick keys are applied in the order that they were pressed.
    scope: { id: "edit" },
    mutationFn: ({ change, revision }: { change: Change; revision?: number }) =>
      send(change, { author, revision: revision ?? seen }),
    onError: (error) => quiet || tell({ text: error.message, failed: true }),
  });
  const allowed = useCanEdit();
  return {
    allowed,
    busy: mutation.isPending,
    error: mutation.error,
    /** `revision` is the one that the analyst saw, if not that of the selection. */
    apply: (change: Change, revision?: number): Promise<boolean> =>
      mutation.mutateAsync({ change, revision }).catch(() => false),
  };
}
