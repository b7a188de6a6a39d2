/** What the analyst is looking at, as it is written in the URL. */

import { METHODS, type Method, type Sweep } from "../api/diagnostics";

export const VIEWS = ["explore", "news", "review", "runs", "diagnostics", "data", "jobs"] as const;
export type View = (typeof VIEWS)[number];

/** The API's filters, under the API's names. A glitch must pass all that are given. */
export interface Filters {
  start?: number;
  end?: number;
  ifo?: string;
  snr_min?: number;
  snr_max?: number;
  frequency_min?: number;
  frequency_max?: number;
  /** -1 stands for the outliers. */
  cluster?: number[];
  family?: string[];
  unlabelled?: boolean;
}

/** The settings that are one of a few words. A link leaves out the first, which is the default. */
const CHOICES = {
  view: VIEWS,
  /** What fills the middle of the page. */
  show: ["cloud", "scans", "table"],
  /** What is under it. */
  strip: ["glitchgram", "rates", "none"],
  colour: ["cluster", "family", "snr", "frequency", "time", "novelty", "witness"],
  /** The glitchgram's colours. */
  tint: ["snr", "family"],
  sort: ["typicality", "snr", "time", "novelty"],
  projection: ["3d", "2d"],
  /** What becomes of the glitches that are not selected. */
  others: ["dimmed", "hidden"],
  list: ["clusters", "families", "history"],
} as const;

type Choices = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

export interface Place extends Filters, Choices {
  /** Left out, the page follows the current run. */
  run?: number;
  glitch?: number;
  job?: number;
  preview?: Sweep;
  /** Only these glitches, packed by `packIds`. */
  ids?: string;
  /** Glitches picked by hand, packed in the same way. They filter nothing. */
  picks?: string;
  /** Outlines drawn on the cloud, each packed by `packLasso`. */
  lasso?: string[];
  /** Packed by `packPose`. */
  camera?: string;
  /** A time whose strain is drawn in the inspector's place, and its detector. */
  at?: number;
  at_ifo?: string;
  /** Parameters that belong to one view, named `view.name`. */
  own?: Record<string, string>;
}

export const FILTERS = [
  ...["start", "end", "ifo", "snr_min", "snr_max", "frequency_min", "frequency_max"],
  ...["cluster", "family", "unlabelled"],
] as (keyof Filters)[];

const IDS = ["run", "glitch", "job"] as const;
const NUMBERS = [
  "start",
  "end",
  "snr_min",
  "snr_max",
  "frequency_min",
  "frequency_max",
  "at",
] as const;
const DETECTORS = ["ifo", "at_ifo"] as const;
const ID = /^[1-9]\d{0,8}$/;

/** Read a query and fragment. Links get mangled in logbooks, so what makes no sense is left out. */
export function parsePlace(link: string): Place {
  const query = new URLSearchParams(link.replace("#", "&"));
  const text = (name: string) => query.get(name) ?? "";
  const place = Object.fromEntries(
    Object.entries(CHOICES).map(([name, words]) => [
      name,
      words.find((word) => word === text(name)) ?? words[0],
    ]),
  ) as unknown as Place;
  for (const name of IDS) if (ID.test(text(name))) place[name] = +text(name);
  for (const name of NUMBERS) {
    if (text(name).trim() && Number.isFinite(+text(name))) place[name] = +text(name);
  }
  for (const name of DETECTORS) if (/^[A-Z0-9]{2}$/.test(text(name))) place[name] = text(name);
  for (const name of ["ids", "picks", "camera"] as const) if (text(name)) place[name] = text(name);
  for (const name of ["family", "lasso"] as const) {
    const values = query.getAll(name).filter(Boolean);
    if (values.length) place[name] = values;
  }
  const clusters = query.getAll("cluster").filter((id) => ID.test(id) || id === "-1");
  if (clusters.length) place.cluster = clusters.map(Number);
  if (text("unlabelled") === "true") place.unlabelled = true;
  const [, method, k] = /^(\w+)-(\d{1,3})$/.exec(text("preview")) ?? [];
  if (Object.hasOwn(METHODS, method)) place.preview = { method: method as Method, k: +k };
  const own = [...query].filter(([name]) => VIEWS.some((view) => name.startsWith(`${view}.`)));
  if (own.length) place.own = Object.fromEntries(own);
  return place;
}

export function formatPlace({ ids, picks, preview, own, ...place }: Place): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...place, ...own })) {
    const usual = (CHOICES as Record<string, readonly string[] | undefined>)[name]?.[0];
    if (value === undefined || value === false || value === usual) continue;
    for (const each of [value].flat()) query.append(name, String(each));
  }
  if (preview) query.set("preview", `${preview.method}-${preview.k}`);
  // A fragment is not sent to the server, which would refuse a long list.
  const lists = [ids && `ids=${ids}`, picks && `picks=${picks}`].filter(Boolean).join("&");
  return (query.size ? `?${query}` : "") + (lists && `#${lists}`);
}
