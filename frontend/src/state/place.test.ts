import { expect, test } from "vitest";
import { formatPlace, parsePlace, type Place } from "./place";

test("a place survives the URL", () => {
  const place: Place = {
    view: "diagnostics",
    show: "scans",
    run: 3,
    cluster: -1,
    glitch: 41,
    preview: { method: "kmeans", k: 7 },
  };
  expect(parsePlace(formatPlace(place))).toEqual(place);
});

test("what makes no sense in a link is left out", () => {
  const mangled = "?view=nowhere&glitch=12.&run=-1&cluster=0&preview=constructor-4";
  expect(formatPlace(parsePlace(mangled))).toBe("");
});
