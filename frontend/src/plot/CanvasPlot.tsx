import { useLayoutEffect, useRef } from "react";
import { useSize } from "../ui/size";
import type { Draw } from "./axes";
import { useInk } from "./ink";
import "./plot.css";

/** A canvas that fills its parent. Memoise `draw`: it is called again whenever it changes. */
export function CanvasPlot({ label, draw }: { label: string; draw: Draw }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const ink = useInk();
  useLayoutEffect(() => {
    if (!width || !height) return;
    const ratio = Math.min(devicePixelRatio, 2);
    canvas.current!.width = Math.round(width * ratio);
    canvas.current!.height = Math.round(height * ratio);
    // In memory, where its dots are stamped.
    const context = canvas.current!.getContext("2d", { willReadFrequently: true })!;
    context.scale(ratio, ratio);
    draw(context, { x: 0, y: 0, width, height }, ink);
  }, [draw, width, height, ink]);
  return <canvas ref={canvas} className="plot" role="img" aria-label={label} />;
}
