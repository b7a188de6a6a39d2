/** Glitches picked by hand, to be labelled or exported together. */

import { packIds, unpackIds } from "./ids";
import { currentPlace, go, inspect, usePlace } from "./navigation";
import { adds, toggled } from "../ui/keys";

let known = { text: "", picks: new Set<number>() };

function picksOf(text = ""): ReadonlySet<number> {
  if (text !== known.text) known = { text, picks: new Set(unpackIds(text)) };
  return known.picks;
}

export const usePicks = () => picksOf(usePlace().picks);
export const setPicks = (ids: Iterable<number>) => go({ picks: packIds(ids) });
export const togglePick = (id: number) => setPicks(toggled([...picksOf(currentPlace().picks)], id));

/** What a click on a glitch does, wherever it is drawn. */
export function choose(id: number, event: Parameters<typeof adds>[0]): void {
  if (adds(event)) togglePick(id);
  else inspect(id);
}
