import * as Plot from "@observablehq/plot";
import { useEffect, useRef, useState } from "react";
import { useRuns } from "../api/runs";
import { chartFigure } from "../plot/chartFigure";
import { FigureButton } from "../plot/FigureButton";
import { usePlace } from "../state/navigation";

interface Props<T> {
  label: string;
  /** Memoise this: the chart is drawn again whenever it changes. */
  options: Plot.PlotOptions;
  /** Called with the datum that the chart's pointer mark is on. */
  onPick?: (datum: T) => void;
}

/** An Observable Plot chart that is as wide as its container. */
export function Chart<T>({ label, options, onPick }: Props<T>) {
  const holder = useRef<HTMLDivElement>(null);
  const chart = useRef<Plot.Plot>(null);
  const [width, setWidth] = useState(0);
  const chosen = usePlace().run;
  const run = useRuns().data?.find(({ id, current }) => (chosen ? id === chosen : current));

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry.contentRect.width));
    observer.observe(holder.current!);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!width) return;
    const drawn = Plot.plot({ marginTop: 26, marginBottom: 36, ...options, width });
    drawn.ariaHidden = "true"; // its holder has the label
    holder.current!.replaceChildren(drawn);
    chart.current = drawn;
  }, [options, width]);

  const figure = () => ({
    title: label,
    about: run ? [`Glitchscope run ${run.id}`] : [],
    simulated: !!run?.simulated,
    ...chartFigure(holder.current!),
  });
  return (
    <div className="chart-holder">
      <div
        ref={holder}
        className="chart"
        role="img"
        aria-label={label}
        style={{ height: options.height, cursor: onPick && "pointer" }}
        onClick={() => {
          if (chart.current?.value) onPick?.(chart.current.value as T);
        }}
      />
      <FigureButton what="this chart" figure={figure} />
    </div>
  );
}

/** The key to a chart's lines. */
export function Legend({
  series,
}: {
  series: { name: string; colour: string; dashed: boolean }[];
}) {
  return (
    <ul className="legend">
      {series.map(({ name, colour, dashed }) => (
        <li key={name}>
          <span style={{ borderTop: `2px ${dashed ? "dashed" : "solid"} ${colour}` }} />
          {name}
        </li>
      ))}
    </ul>
  );
}
