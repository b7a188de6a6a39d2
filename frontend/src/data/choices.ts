/** What has been chosen in "Add data", and the request that it makes. */

import type { Schemas } from "../api/client";

export const ROLES = { paths: "Strain or images", triggers: "Triggers", segments: "Segments" };

export type Role = keyof typeof ROLES;

export interface Input {
  path: string;
  name: string;
  role: Role;
}

/** The text of the fields, under the API's names. */
export type Options = Partial<
  Record<
    "channels" | "flags" | "detector" | "start" | "end" | "gwosc" | "observing_run" | "sample_rate",
    string
  >
>;

/** A first guess from the name. The server sorts out triggers that come alone among `paths`. */
export function guessRole(name: string, uploaded: boolean): Role {
  if (/seg|flag|\.json$/i.test(name)) return "segments";
  const table = /trig|omicron|\.(csv|tsv|dat|parquet|root|xml)(\.gz)?$/i.test(name);
  return table || (uploaded && /\.txt$/i.test(name)) ? "triggers" : "paths";
}

type Data = Omit<Schemas["Update"], "kind">;

/** Return the fields that say which data to take, or null while they name none. */
export function dataOf(inputs: Input[], options: Options): Data | null {
  const { channels, flags, detector, start, end, gwosc, observing_run, sample_rate } = options;
  const of = (role: Role) => inputs.filter((each) => each.role === role).map(({ path }) => path);
  const words = (text = "") => text.split(/[\s,;]+/).filter(Boolean);
  const open = gwosc && (observing_run || (start && end));
  if (gwosc ? !open : !of("paths").length && !of("triggers").length) return null;
  const fields = {
    paths: of("paths"),
    triggers: of("triggers"),
    segments: of("segments"),
    channels: of("paths").length ? words(channels) : [],
    flags: of("segments").length ? words(flags) : [],
    detector: inputs.length && detector,
    ...{ start, end },
    ...(open && { gwosc, observing_run, sample_rate: Number(sample_rate) }),
  };
  const given = ([, value]: [string, unknown]) => (Array.isArray(value) ? value.length : value);
  return Object.fromEntries(Object.entries(fields).filter(given));
}
