/** The theme's colours and type, for what is drawn on a canvas. */

import { useSyncExternalStore } from "react";

const NAMES = ["canvas", "panel", "line", "edge", "text", "muted", "accent"] as const;

export type Ink = Record<(typeof NAMES)[number], string> & {
  /** The pixels in a rem, which are more on a wall display. */
  rem: number;
  dark: boolean;
};

export function readInk(scheme = ""): Ink {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.colorScheme = scheme;
  const colours = NAMES.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const ink = Object.fromEntries(colours) as Ink;
  return { ...ink, rem, dark: +/\d+/.exec(ink.canvas)![0] < 128 };
}

export const font = (ink: Ink, rems = 0.6875, weight = 400) =>
  `${weight} ${rems * ink.rem}px "Inter Variable", system-ui, sans-serif`;

let current: Ink | undefined;
const listeners = new Set<() => void>();

function reread(anyway: boolean) {
  const ink = readInk();
  if (!anyway && JSON.stringify(ink) === JSON.stringify(current)) return;
  current = ink;
  listeners.forEach((listener) => listener());
}

function first(): Ink {
  const changed = () => reread(false);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", changed);
  addEventListener("resize", changed);
  new MutationObserver(changed).observe(document.documentElement, { attributes: true });
  document.fonts.addEventListener("loadingdone", () => reread(true));
  return readInk();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useInk = () => useSyncExternalStore(subscribe, () => (current ??= first()));
