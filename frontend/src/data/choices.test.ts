import { expect, test } from "vitest";
import { bytes } from "../ui/bytes";
import { dataOf, guessRole } from "./choices";

test("only what was set is sent, and nothing until there is data", () => {
  const segments = { path: "/s.txt", name: "s.txt", role: "segments" } as const;
  const strain = { path: "/a", name: "a", role: "paths" } as const;
  expect(dataOf([segments], {})).toBeNull();
  expect(dataOf([], { gwosc: "K1", start: "1" })).toBeNull();
  expect(dataOf([strain], { channels: "H1:A, L1:B", flags: "F", observing_run: "O3GK" })).toEqual({
    paths: ["/a"],
    channels: ["H1:A", "L1:B"],
  });
  expect(dataOf([], { gwosc: "K1", observing_run: "O3GK", sample_rate: "" })).toEqual({
    gwosc: "K1",
    observing_run: "O3GK",
  });
});

test("a file's name suggests what it is", () => {
  const names = ["K1-SEGMENTS.xml", "K1-OMICRON-1-2.h5", "spy.CSV", "K-K1_HOFT-1-2.gwf", "t.txt"];
  expect(names.map((name) => guessRole(name, false))).toEqual([
    "segments",
    "triggers",
    "triggers",
    "paths",
    "paths",
  ]);
  expect(guessRole("t.txt", true)).toBe("triggers");
});

test("sizes round into the next unit", () => {
  expect([0, 999, 999_999, 61.2e9].map(bytes)).toEqual(["0 B", "999 B", "1 MB", "61.2 GB"]);
});
