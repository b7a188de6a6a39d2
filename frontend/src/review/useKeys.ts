import { useEffect, useEffectEvent } from "react";

/** Act on keys such as "a" and "ctrl+z", except in a field or a dialog. A held key counts once. */
export function useKeys(actions: Record<string, () => void>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
    const redo = event.shiftKey && name === "ctrl+z";
    if (event.altKey || redo || !Object.hasOwn(actions, name)) return;
    if ((event.target as Element).closest("input, select, textarea, dialog")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) actions[name]();
  });
  useEffect(() => {
    addEventListener("keydown", press, { capture: true });
    return () => removeEventListener("keydown", press, { capture: true });
  }, []);
}
