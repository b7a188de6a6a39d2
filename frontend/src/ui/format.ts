/** Numbers and times as analysts read them. A missing value is a dash. */

type Maybe = number | null | undefined;

export const isKnown = (value: Maybe): value is number => Number.isFinite(value);

function formatter(format: (value: number) => string) {
  return (value: Maybe) => (isKnown(value) ? format(value).replace("-", "−") : "–");
}

const GROUPED = new Intl.NumberFormat("en-US");
export const count = (value: number) => GROUPED.format(value);

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export const glitches = (value: number) => plural(value, "glitch", "glitches");

/** Three significant figures (two below 0.1), but every whole digit. */
export const figure = formatter((value) =>
  Math.abs(value) >= 100
    ? value.toFixed(0)
    : String(+value.toPrecision(Math.abs(value) < 0.1 ? 2 : 3)),
);

export const score = formatter((value) => value.toFixed(2));

// A tie goes the same way as in the server's UTC beside it.
const MILLISECONDS = new Intl.NumberFormat("en-US", {
  useGrouping: false,
  minimumFractionDigits: 3,
  roundingMode: "halfEven",
});
export const gps = formatter((value) => MILLISECONDS.format(value));

/** A rare family's share keeps its digits rather than rounding to nothing, or the rest to all. */
export const percent = formatter((share) =>
  share < 0.1
    ? `${+(100 * share).toPrecision(2)}%`
    : `${share >= 0.995 ? Math.floor(1000 * share) / 10 : Math.round(100 * share)}%`,
);

export function withUnit(value: Maybe, unit: string): string {
  return isKnown(value) ? `${figure(value)} ${unit}` : "–";
}

export function offset(seconds: number): string {
  const size = Math.abs(seconds).toFixed(3);
  return `${+size === 0 ? "" : seconds < 0 ? "−" : "+"}${size} s`;
}

export const utc = (iso: string) => iso.replace("T", " ").replace("Z", " UTC");

export function span(seconds: number): string {
  if (seconds < 1) return `${+seconds.toFixed(2)} s`;
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${+(seconds / 60).toFixed(seconds < 600 ? 1 : 0)} min`;
  return withUnit(seconds / 3600, "h");
}

/** A Unix time, on the analyst's own clock. */
export function moment(unix: number): string {
  return new Date(unix * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
