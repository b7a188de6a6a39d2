/** An outline drawn on the cloud. A link holds the outline and the camera, not its many glitches. */

import { packPose, unpackPose, View, type Pixel } from "../cloud/view";

/** An outline is kept as if on a square canvas of this size, whatever the window's. */
const SIDE = 2000;
const MOST_CORNERS = 40;
const GRID = 1024;

export function packLasso(view: View, outline: Pixel[], removes: boolean): string {
  const scale = SIDE / view.height;
  const corners = simplified(outline).flatMap(({ x, y }) =>
    [(x - view.width / 2) * scale + SIDE / 2, y * scale].map((at) => Math.round(at).toString(36)),
  );
  const kind = (removes ? "-" : "") + (view.flat ? "2d" : "3d");
  return [kind, packPose(view.pose), corners.join("_")].join("*");
}

/** Return 1 for each row that the lassos, taken in turn, leave selected. */
export function lassoed(lassos: string[], positions: Float32Array, size: number): Uint8Array {
  const mask = new Uint8Array(size);
  lassos.forEach((text, index) => {
    const [kind, camera, outline = ""] = text.split("*");
    const pose = unpackPose(camera);
    const corners = outline.split("_").map((at) => parseInt(at, 36));
    if (!pose || corners.length < 6 || corners.length % 2 || corners.some(Number.isNaN)) return;
    const removes = kind.startsWith("-");
    if (removes && !index) mask.fill(1);
    const pixels = new View(pose, kind.endsWith("2d"), SIDE, SIDE).project(positions, size);
    mark(mask, pixels, corners, removes ? 0 : 1);
  });
  return mask;
}

/** The outline is filled in on a grid, so that each point costs one look-up however it winds. */
function mark(mask: Uint8Array, pixels: Float32Array, corners: number[], value: number) {
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [perX, perY] = [GRID / (Math.max(...xs) - left), GRID / (Math.max(...ys) - top)];
  const inside = new Uint8Array(GRID * GRID);
  for (let line = 0; line < GRID; line++) {
    const y = top + (line + 0.5) / perY;
    const crossings = xs
      .flatMap((x, at) => {
        const [lastX, lastY] = [xs.at(at - 1)!, ys.at(at - 1)!];
        if (ys[at] > y === lastY > y) return [];
        const crossing = x + ((y - ys[at]) * (lastX - x)) / (lastY - ys[at]);
        return { cell: Math.round((crossing - left) * perX), turn: ys[at] > y ? 1 : -1 };
      })
      .sort((a, b) => a.cell - b.cell);
    // By winding, so that a hand that overshoots its start leaves no hole.
    let winding = 0;
    crossings.forEach(({ cell, turn }, at) => {
      winding += turn;
      if (winding) inside.fill(1, line * GRID + cell, line * GRID + crossings[at + 1].cell);
    });
  }
  for (let row = 0; row < mask.length; row++) {
    const x = (pixels[2 * row] - left) * perX;
    const y = (pixels[2 * row + 1] - top) * perY;
    if (x >= 0 && x < GRID && y >= 0 && y < GRID && inside[(y | 0) * GRID + (x | 0)]) {
      mask[row] = value;
    }
  }
}

/** Drop the corners that change the outline's area least. */
function simplified(outline: Pixel[]): Pixel[] {
  const kept = [...outline];
  while (kept.length > MOST_CORNERS) {
    const areas = kept.map((b, at) => {
      const [a, c] = [kept.at(at - 1)!, kept[(at + 1) % kept.length]];
      return Math.abs((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y));
    });
    kept.splice(areas.indexOf(Math.min(...areas)), 1);
  }
  return kept;
}
