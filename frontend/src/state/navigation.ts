/** The URL is the page's one store of shared state: any view reads it, and any view may change it. */

import { useSyncExternalStore } from "react";
import { packIds } from "./ids";
import { FILTERS, formatPlace, parsePlace, type Filters, type Place, type View } from "./place";

const read = () => parsePlace(location.search + location.hash);
const listeners = new Set<() => void>();
let place = read();
let unwritten: number | undefined;

function publish(next: Place) {
  // Lists that did not change keep their identity, so that what depends on them is not redone.
  for (const name of ["cluster", "family", "lasso", "preview", "own"] as const) {
    if (JSON.stringify(next[name]) === JSON.stringify(place[name])) {
      Object.assign(next, { [name]: place[name] });
    }
  }
  place = next;
  listeners.forEach((listener) => listener());
}

addEventListener("popstate", () => {
  clearTimeout(unwritten);
  publish(read());
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const currentPlace = () => place;
export const usePlace = (): Place => useSyncExternalStore(subscribe, currentPlace);

let current: number | undefined;

/** A link to a view of a run names that run, so that it shows the same after a retraining. */
export function linkTo(to: Place): string {
  const ofRun = to.view === "explore" && formatPlace(to) !== "";
  const run = to.run ?? (ofRun ? current : undefined);
  return location.origin + location.pathname + formatPlace({ ...to, run });
}

let written = -Infinity;

/** Browsers refuse a flood of changes to the URL, as from a held arrow key, so those are thinned. */
function write() {
  clearTimeout(unwritten);
  const wait = written + 100 - performance.now();
  if (wait > 0) {
    unwritten = window.setTimeout(write, wait);
    return;
  }
  written = performance.now();
  history.replaceState(null, "", linkTo(place));
}

/** Change part of the place. Only another view or run is a step for the Back button. */
export function go(change: Partial<Place>): void {
  const before = place;
  publish(parsePlace(formatPlace({ ...before, ...change })));
  if (place.view === before.view && place.run === before.run) return write();
  clearTimeout(unwritten);
  history.replaceState(null, "", linkTo(before));
  history.pushState(null, "", linkTo(place));
}

/** Keep one of a view's own settings in the URL. */
export function useParameter(name: `${View}.${string}`) {
  const value = useSyncExternalStore(subscribe, () => place.own?.[name]);
  const set = (text: string | undefined) => {
    const others = Object.entries(place.own ?? {}).filter(([other]) => other !== name);
    go({ own: Object.fromEntries(text === undefined ? others : [...others, [name, text]]) });
  };
  return [value, set] as const;
}

/** The change that selects the whole run again. */
export const UNFILTERED: Partial<Place> = Object.fromEntries(
  [...FILTERS, "ids", "lasso"].map((name) => [name, undefined]),
);

/** Show a glitch in the inspector, and leave the filters as they are. */
export function inspect(glitch: number): void {
  go({ view: "explore", glitch, at: undefined, at_ifo: undefined });
}

type Sight = Filters &
  Partial<Pick<Place, "run" | "glitch" | "show" | "colour" | "sort" | "strip">>;

/** Open Explore on these filters or ids, in place of the ones it had. */
export function explore({ ids, ...sight }: Sight & { ids?: Iterable<number> }): void {
  const fresh = { glitch: undefined, at: undefined, preview: undefined, camera: undefined };
  go({ ...UNFILTERED, ...fresh, ...sight, view: "explore", ids: ids && packIds(ids) });
}

/** Show a run, or with no id whichever is current. Clusters and the map do not carry over. */
export function openRun(run: number | undefined, change: Partial<Place> = {}): void {
  go({ run, ...ANOTHER_RUN, ...change });
}

const ANOTHER_RUN = { cluster: undefined, preview: undefined, lasso: undefined, camera: undefined };

/** Say which run is current. A page that shows it moves on to the next when there is one. */
export function follow(run: number): void {
  const moved = current !== undefined && current !== run && place.run === undefined;
  current = run;
  if (moved) publish({ ...place, ...ANOTHER_RUN });
  else if (place.run === run) publish({ ...place, run: undefined });
  write();
}
