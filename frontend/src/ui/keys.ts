import { useEffect, useEffectEvent } from "react";

const TYPING = "input:not([type=checkbox]), textarea, select";

/**
 * Act on keys pressed anywhere but in a field, a dialog or a control that has used them.
 *
 * Keys are named as in "l", "ArrowLeft" or "Ctrl+Shift+z". Ctrl stands for ⌘ too. `verdicts` come
 * before any other use of the same key, and count once however long they are held.
 */
export function useKeys(
  actions: Record<string, (() => unknown) | false | undefined>,
  { verdicts = false } = {},
): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const busy = document.querySelector("dialog[open], :popover-open");
    if (event.defaultPrevented || event.altKey || busy) return;
    if (event.target instanceof Element && event.target.matches(TYPING)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    // Which signs and digits need Shift depends on the keyboard.
    const shift = event.shiftKey && /^[a-z]/i.test(key);
    const action =
      actions[(event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (shift ? "Shift+" : "") + key];
    if (!action) return;
    event.preventDefault();
    if (!(verdicts && event.repeat)) action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event);
    addEventListener("keydown", listener, { capture: verdicts });
    return () => removeEventListener("keydown", listener, { capture: verdicts });
  }, [verdicts]);
}

/** Whether a click adds to what is chosen, rather than replacing it. */
export const adds = (event: { ctrlKey: boolean; metaKey: boolean; shiftKey: boolean }) =>
  event.ctrlKey || event.metaKey || event.shiftKey;

export function toggled<T>(list: readonly T[] | undefined, item: T): T[] {
  return list?.includes(item) ? list.filter((other) => other !== item) : [...(list ?? []), item];
}

/** Go to a field, ready to type over what it holds. */
export function enter(field: HTMLInputElement | null): void {
  field?.focus();
  field?.select();
}
