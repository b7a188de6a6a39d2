/** Sets of glitch ids as short text: sorted, as steps in base 36, with runs folded. */

export const MOST_IDS = 2_000_000;

export function packIds(ids: Iterable<number>): string {
  const sorted = Uint32Array.from(new Set(ids)).sort();
  const parts: string[] = [];
  for (let at = 0, last = 0; at < sorted.length; at++) {
    const first = sorted[at];
    while (sorted[at + 1] === sorted[at] + 1) at++;
    const more = sorted[at] - first;
    parts.push((first - last).toString(36) + (more ? `-${more.toString(36)}` : ""));
    last = sorted[at];
  }
  return parts.join(".");
}

/** Return the ids in rising order, or nothing if the text is not such a set. */
export function unpackIds(text: string): number[] | undefined {
  const ids: number[] = [];
  for (const part of text.split(".")) {
    const [, step, more = "0"] = /^([0-9a-z]{1,6})(?:-([0-9a-z]{1,5}))?$/.exec(part) ?? [];
    if (!step || ids.length + parseInt(more, 36) >= MOST_IDS) return undefined;
    const first = (ids.at(-1) ?? 0) + parseInt(step, 36);
    for (let id = first, last = first + parseInt(more, 36); id <= last; id++) ids.push(id);
  }
  return ids;
}
