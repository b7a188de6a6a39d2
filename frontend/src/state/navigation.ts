/** The URL is the page's one store of shared state: any view reads it, and any view may change it. */

import { useMemo, useSyncExternalStore } from "react";
import { formatPlace, parsePlace, type Place } from "./place";

function subscribe(listener: () => void) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

export function usePlace(): Place {
  const search = useSyncExternalStore(subscribe, () => location.search);
  return useMemo(() => parsePlace(search), [search]);
}

/** Change part of the place. Only another view or run is a step for the Back button. */
export function go(change: Partial<Place>): void {
  const before = parsePlace(location.search);
  const after = { ...before, ...change };
  const isStep = after.view !== before.view || after.run !== before.run;
  history[isStep ? "pushState" : "replaceState"](null, "", location.pathname + formatPlace(after));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function inspect(glitch: number): void {
  go({ view: "explore", glitch });
}

/** Show a run, or with no id whichever is current. Clusters do not carry over between runs. */
export function openRun(run: number | undefined, change: Partial<Place> = {}): void {
  go({ run, cluster: undefined, preview: undefined, ...change });
}
