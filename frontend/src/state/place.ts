/** What the analyst is looking at, as it is written in the URL. */

import { METHODS, type Method, type Sweep } from "../api/diagnostics";

export const VIEWS = ["explore", "diagnostics", "jobs"] as const;

export interface Place {
  view: (typeof VIEWS)[number];
  /** What fills the middle of the page. */
  show: "cloud" | "scans";
  /** Left out, the page follows the current run. */
  run?: number;
  /** The highlighted cluster, or -1 for the outliers. */
  cluster?: number;
  glitch?: number;
  job?: number;
  preview?: Sweep;
}

const IDS = ["run", "cluster", "glitch", "job"] as const;

/** Read a query string. Links get mangled in logbooks, so what makes no sense is left out. */
export function parsePlace(search: string): Place {
  const query = new URLSearchParams(search);
  const place: Place = {
    view: VIEWS.find((view) => view === query.get("view")) ?? "explore",
    show: query.get("show") === "scans" ? "scans" : "cloud",
  };
  for (const name of IDS) {
    const text = query.get(name) ?? "";
    if (/^[1-9]\d{0,8}$/.test(text) || (name === "cluster" && text === "-1")) place[name] = +text;
  }
  const [, method, k] = /^(\w+)-(\d{1,3})$/.exec(query.get("preview") ?? "") ?? [];
  if (Object.hasOwn(METHODS, method)) place.preview = { method: method as Method, k: +k };
  return place;
}

export function formatPlace(place: Place): string {
  const query = new URLSearchParams();
  if (place.view !== "explore") query.set("view", place.view);
  if (place.show !== "cloud") query.set("show", place.show);
  for (const name of IDS) if (place[name] !== undefined) query.set(name, String(place[name]));
  if (place.preview) query.set("preview", `${place.preview.method}-${place.preview.k}`);
  return query.size ? `?${query}` : "";
}
