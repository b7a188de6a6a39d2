import { figure } from "./format";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function bytes(size: number): string {
  const rounded = +size.toPrecision(3);
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(rounded, 1)) / 3));
  return `${figure(rounded / 1000 ** power)} ${UNITS[power]}`;
}
