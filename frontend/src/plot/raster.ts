/** Dots stamped straight into pixels. With no GPU, this is many times quicker than WebGL. */

import type { Box, Context } from "./axes";

/** Dots in the order that they are drawn, from back to front. */
export interface Marks {
  /** As `tint` gives them. */
  tints: Uint32Array;
  /** Diameters, in quarters of a CSS pixel. */
  sizes: Uint8Array;
}

/** Return a colour, given as #rrggbb, as the bytes R, G, B and A in one number. */
export function tint(colour: string, alpha: number): number {
  const rgb = parseInt(colour.slice(1), 16);
  return ((alpha << 24) | ((rgb & 255) << 16) | (rgb & 0xff00) | (rgb >> 16)) >>> 0;
}

/** For each pixel of a dot: its x and y from the centre, its cover and its shade, out of 256. */
function stamp(diameter: number): Int16Array {
  const reach = Math.ceil(diameter / 2);
  // Between four pixels, a small dot is a crisp square where on one it would be a blurred cross.
  const centre = Math.round(diameter) % 2 ? 0 : 0.5;
  const found = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const inside = diameter / 2 - Math.hypot(x + centre, y + centre);
      // A darker rim keeps overlapping dots apart, and pale ones visible on white.
      const rim = unit(1.7 - inside) * unit((diameter - 3) / 3);
      if (inside > -0.2) found.push(x, y, 256 * unit(inside + 0.45), 256 * (1 - 0.3 * rim));
    }
  }
  return Int16Array.from(found);
}

const unit = (value: number) => Math.min(1, Math.max(0, value));

let sheet: ImageData | undefined;

/**
 * Fill a box with a colour, given as rgb(), and draw dots on it.
 *
 * `pixels` holds x and y in turn, in CSS pixels from the box's corner. `scale` multiplies sizes.
 */
export function drawDots(
  context: Context,
  box: Box,
  background: string,
  pixels: Float32Array,
  { tints, sizes }: Marks,
  scale: number,
): void {
  const { a: ratio, e: left, f: top } = context.getTransform();
  const [width, height] = [box.width, box.height].map((side) => Math.round(side * ratio));
  if (width < 1 || height < 1) return;
  if (sheet?.width !== width || sheet.height !== height) sheet = new ImageData(width, height);
  const [red, green, blue] = background.match(/\d+/g)!.map(Number);
  const image = new Int32Array(sheet.data.buffer).fill(
    (255 << 24) | (blue << 16) | (green << 8) | red,
  );
  const stamps: Int16Array[] = [];
  const [across, down] = [width | 0, height | 0];
  for (let dot = 0; dot < tints.length; dot++) {
    const exactX = pixels[2 * dot] * ratio;
    const exactY = pixels[2 * dot + 1] * ratio;
    if (!(exactX >= 0 && exactX < across && exactY >= 0 && exactY < down)) continue;
    const cells = (stamps[sizes[dot]] ??= stamp((sizes[dot] / 4) * scale * ratio));
    const own = tints[dot] | 0;
    for (let at = 0; at < cells.length; at += 4) {
      const x = (exactX | 0) + cells[at];
      const y = (exactY | 0) + cells[at + 1];
      if (x < 0 || x >= across || y < 0 || y >= down) continue;
      const cover = ((own >>> 24) * cells[at + 2]) >> 8;
      const over = (cover * cells[at + 3]) >> 8;
      const under = image[y * across + x];
      // Red and blue are far enough apart to be blended in one product.
      const outer = Math.imul(own & 0xff00ff, over) + Math.imul(under & 0xff00ff, 256 - cover);
      const inner = (own & 0xff00) * over + (under & 0xff00) * (256 - cover);
      image[y * across + x] = (255 << 24) | ((outer >>> 8) & 0xff00ff) | ((inner >>> 8) & 0xff00);
    }
  }
  context.putImageData(sheet, Math.round(left + box.x * ratio), Math.round(top + box.y * ratio));
}

const REACH = 12;
const ON_THE_DOT = 3;

/** Return the place of the dot on top at a pixel or, failing that, of the nearest within reach. */
export function pick(pixels: Float32Array, x: number, y: number): number | undefined {
  let best: number | undefined;
  let least = REACH ** 2;
  for (let dot = pixels.length / 2 - 1; dot >= 0 && least > ON_THE_DOT ** 2; dot--) {
    const distance = (pixels[2 * dot] - x) ** 2 + (pixels[2 * dot + 1] - y) ** 2;
    if (distance < least) {
      least = distance;
      best = dot;
    }
  }
  return best;
}
