/** Tell a click from a drag and a drag from a lasso. Plain drags go on to the camera. */

import type { Pixel } from "./view";

/** A press that moves farther than this many pixels is a drag, not a click. */
const DRAG = 4;
const SVG = "http://www.w3.org/2000/svg";

interface Handlers {
  isLassoTool: () => boolean;
  onHover: (at: Pixel | undefined) => void;
  onClick: (at: Pixel, event: MouseEvent) => void;
  onLasso: (outline: Pixel[], event: MouseEvent) => void;
}

/** `holder` is the canvas's parent, and hears of a press before the camera does. */
export function listen(holder: HTMLElement, canvas: HTMLElement, handlers: Handlers): () => void {
  const drawing = holder.appendChild(document.createElementNS(SVG, "svg"));
  const line = drawing.appendChild(document.createElementNS(SVG, "polygon"));
  drawing.classList.add("cloud-lasso");
  drawing.ariaHidden = "true";
  let press: { path: Pixel[]; lasso: boolean; dragged: boolean } | undefined;

  const where = ({ clientX, clientY }: MouseEvent): Pixel => {
    const { left, top } = holder.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const finish = () => {
    press = undefined;
    line.removeAttribute("points");
  };
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    listener: (event: HTMLElementEventMap[Name]) => void,
  ) => holder.addEventListener(name, listener, options);

  on("pointerdown", (event) => {
    const lasso = event.shiftKey || handlers.isLassoTool();
    if (event.button !== 0 || !(lasso || event.target === canvas)) return;
    press = { path: [where(event)], lasso, dragged: false };
    if (!lasso) return;
    event.stopPropagation();
    event.preventDefault(); // or Shift would select the page's text
    canvas.focus({ focusVisible: false } as FocusOptions);
    canvas.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const at = where(event);
    handlers.onHover(event.buttons || event.target !== canvas ? undefined : at);
    if (!press) return;
    const { path } = press;
    const from = (point: Pixel) => Math.hypot(at.x - point.x, at.y - point.y);
    press.dragged ||= from(path[0]) > DRAG;
    if (!press.lasso || from(path.at(-1)!) < DRAG) return;
    path.push(at);
    line.setAttribute("points", path.map(({ x, y }) => `${x},${y}`).join(" "));
  });
  on("pointerup", (event) => {
    if (press && !press.dragged) handlers.onClick(press.path[0], event);
    else if (press?.lasso && press.path.length > 2) handlers.onLasso(press.path, event);
    finish();
  });
  on("pointercancel", finish);
  on("pointerleave", () => handlers.onHover(undefined));
  on("wheel", () => handlers.onHover(undefined));
  return () => stop.abort();
}
