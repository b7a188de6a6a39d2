import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import type { Schemas } from "../api/client";
import { METHODS, type Method, type Sweep } from "../api/diagnostics";
import { go, usePlace } from "../state/navigation";
import { Chart, Legend } from "../ui/Chart";
import { Choice } from "../ui/Choice";

type Point = Schemas["SweepPoint"];

const SERIES = [
  { method: "spectral", name: METHODS.spectral, colour: "var(--series-1)", dashed: false },
  { method: "kmeans", name: METHODS.kmeans, colour: "var(--series-2)", dashed: true },
] as const;

const MEASURES = {
  davies_bouldin: { title: "Davies-Bouldin index", better: "lower" },
  silhouette: { title: "Mean silhouette", better: "higher" },
};

const choose = ({ method, k }: Sweep) => go({ preview: { method, k }, cluster: undefined });

export function SweepCharts({ sweep }: { sweep: Point[] }) {
  const { preview } = usePlace();
  if (!sweep.length) return <p className="muted">This run has too few glitches to compare.</p>;
  const best = (method: Method) =>
    sweep.filter((point) => point.method === method).sort((a, b) => b.silhouette - a.silhouette)[0];
  return (
    <>
      <div className="row wraps">
        <Choice
          label="Method"
          options={SERIES.map(({ method, name }) => [method, name])}
          value={preview?.method}
          onChange={(method) => choose({ method, k: (preview ?? best(method)).k })}
        />
        <Choice
          label="Number of clusters"
          options={[...new Set(sweep.map(({ k }) => k))].map((k) => [k, k])}
          value={preview?.k}
          onChange={(k) => choose({ method: preview?.method ?? "spectral", k })}
        />
        <Legend series={[...SERIES]} />
      </div>
      <div className="pair">
        <SweepChart sweep={sweep} measure="davies_bouldin" chosen={preview} />
        <SweepChart sweep={sweep} measure="silhouette" chosen={preview} />
      </div>
    </>
  );
}

function SweepChart(props: { sweep: Point[]; measure: keyof typeof MEASURES; chosen?: Sweep }) {
  const { sweep, measure, chosen } = props;
  const { title, better } = MEASURES[measure];
  const options = useMemo((): Plot.PlotOptions => {
    const error = (point: Point) => point[`${measure}_error`];
    // The methods often tie, so each stands a little to one side of its k.
    const at = {
      x: (point: Point) => point.k + (point.method === "spectral" ? -0.07 : 0.07),
      y: measure,
    };
    const marked = sweep.filter(({ method, k }) => method === chosen?.method && k === chosen.k);
    const describe = (point: Point) =>
      `${METHODS[point.method]}, k = ${point.k}\n${point[measure].toFixed(3)} ± ${error(point).toFixed(3)}`;
    return {
      height: 230,
      marginTop: 10,
      marginRight: 4,
      x: {
        label: "Clusters, k",
        labelAnchor: "center",
        labelArrow: false,
        ticks: sweep.map(({ k }) => k).filter((k, at, all) => all.indexOf(k) === at),
        tickFormat: "d",
        inset: 10,
      },
      y: { label: null, grid: true, nice: true, ticks: 5, tickSize: 0 },
      marks: [
        SERIES.map(({ method, colour, dashed }) => {
          const points = sweep.filter((point) => point.method === method);
          return [
            Plot.line(points, {
              ...at,
              stroke: colour,
              strokeDasharray: dashed ? "4 3" : undefined,
            }),
            Plot.ruleX(points, {
              x: at.x,
              y1: (point: Point) => point[measure] - error(point),
              y2: (point: Point) => point[measure] + error(point),
              stroke: colour,
              marker: "tick",
            }),
            Plot.dot(points, { ...at, fill: colour, r: 2.2 }),
          ];
        }),
        Plot.dot(marked, { ...at, r: 7, stroke: "var(--text)" }),
        Plot.tip(sweep, Plot.pointer({ ...at, title: describe })),
      ],
    };
  }, [sweep, measure, chosen]);
  return (
    <div>
      <h3>
        {title} <small>{better} is better</small>
      </h3>
      <Chart<Point> label={`${title} against k`} options={options} onPick={choose} />
    </div>
  );
}
