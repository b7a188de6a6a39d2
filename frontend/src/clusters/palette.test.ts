import { expect, test } from "vitest";
import { paletteColour } from "./palette";

test("places beyond the palette still get colours of their own", () => {
  const colours = Array.from({ length: 50 }, (_, place) => paletteColour(place));
  expect(new Set(colours).size).toBe(50);
  expect(paletteColour(1234)).toMatch(/^#[0-9a-f]{6}$/);
});
