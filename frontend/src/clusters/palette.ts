/** The colours of families, the same in light and dark. */

// Petroff's ten for colour-blind readers. Grey is kept for outliers, so his two greys give way to
// a green and a violet that stay apart from the rest under simulated colour blindness.
const PALETTE = [
  "#3f90da",
  "#ffa90e",
  "#bd1f01",
  "#92dadd",
  "#832db6",
  "#b9ac70",
  "#e76300",
  "#009e73",
  "#783cff",
  "#a96b59",
];

export const GREY = "#8b919c";

// Later rounds of the palette differ in lightness, which every reader can see.
const SHADES = [0, -0.35, 0.45, -0.18, 0.22];

export function channels(colour: string): number[] {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** Return the colour, as #rrggbb, at any place in the palette. */
export function paletteColour(place: number): string {
  const shade = SHADES[Math.floor(place / PALETTE.length) % SHADES.length];
  const shaded = channels(PALETTE[place % PALETTE.length]).map((value) =>
    Math.round(value + shade * (shade > 0 ? 255 - value : value)),
  );
  return `#${shaded.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}
