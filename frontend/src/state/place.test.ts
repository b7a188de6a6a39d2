import { expect, test } from "vitest";
import { packIds, unpackIds } from "./ids";
import { formatPlace, parsePlace, type Place } from "./place";

test("a place survives the URL", () => {
  const place: Place = {
    ...parsePlace(""),
    view: "diagnostics",
    show: "scans",
    run: 3,
    start: 1270281618.251,
    snr_min: 0,
    cluster: [-1, 4],
    family: ["a&b #1, 100%+", "散乱光"],
    unlabelled: true,
    ids: packIds([7, 8, 9, 5000]),
    glitch: 41,
    preview: { method: "kmeans", k: 7 },
    own: { "news.days": "7" },
  };
  expect(parsePlace(formatPlace(place))).toEqual(place);
});

test("what makes no sense in a link is left out", () => {
  const mangled = "?view=nowhere&glitch=12.&run=-1&cluster=0&preview=constructor-4&end=&at=1e999";
  expect(formatPlace(parsePlace(mangled))).toBe("");
});

test("ids survive packing, and a run of them is short", () => {
  expect(unpackIds(packIds([900, 3, 4, 5, 3, 2 ** 31 - 1]))).toEqual([3, 4, 5, 900, 2 ** 31 - 1]);
  expect(packIds(Array.from({ length: 50_000 }, (_, at) => at + 1)).length).toBeLessThan(10);
  expect(["", "1..2", "1-zzzzz"].map(unpackIds)).toEqual([undefined, undefined, undefined]);
});
