/** An SVG chart of the page, with the legend of its card, as a figure. */

import { loadImage, type Figure } from "./figure";

const STYLES = ["fill", "stroke", "color", "font-size", "font-family"];

export function chartFigure(
  chart: HTMLElement,
): Pick<Figure, "width" | "height" | "groups" | "draw"> {
  const { clientWidth: width, clientHeight: height } = chart;
  // An image sees no style sheet, so a copy in the light theme is given its colours outright.
  const light = document.body.appendChild(chart.cloneNode(true) as HTMLElement);
  light.style.colorScheme = "light";
  const svg = light.querySelector<SVGSVGElement>(":scope > svg, figure > svg:last-of-type")!;
  for (const element of [svg, ...svg.querySelectorAll<SVGElement>("*")]) {
    const style = getComputedStyle(element);
    for (const name of STYLES) element.style.setProperty(name, style.getPropertyValue(name));
  }
  const keys = chart.closest("section, .card")?.querySelectorAll(".legend li") ?? [];
  const groups = [...keys].map((key) => {
    const { style } = key.firstElementChild as HTMLElement;
    const line = light.appendChild(key.firstElementChild!.cloneNode() as HTMLElement);
    const dashed = style.cssText.includes("dashed") ? " (dashed)" : "";
    return { title: key.textContent + dashed, colour: getComputedStyle(line).borderTopColor };
  });
  const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  light.remove();
  return {
    width,
    height,
    groups,
    draw: async (context, { x, y }) => context.drawImage(await loadImage(url), x, y, width, height),
  };
}
