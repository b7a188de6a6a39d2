import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import type { Schemas } from "../api/client";
import { Chart, Legend } from "../ui/Chart";
import { figure, isKnown } from "../ui/format";

type Loss = Schemas["Loss"];

const SERIES = [
  { key: "train", name: "Train", colour: "var(--series-1)", dashed: false },
  { key: "test", name: "Test", colour: "var(--series-2)", dashed: true },
] as const;

/** Train and test loss. Given `epochs`, the axis has room for those still to come. */
export function LossChart({ losses, epochs }: { losses: Loss[]; epochs?: number }) {
  const options = useMemo((): Plot.PlotOptions => {
    const values = losses.flatMap(({ train, test }) => [train, test]).filter(isKnown);
    const least = Math.min(...values);
    const last = Math.max(2, epochs ?? losses.length);
    // The first epoch's loss can dwarf the rest.
    const ratio = Math.max(...values) / least;
    const type = least > 0 && ratio > 4 ? "log" : "linear";
    const logTicks = [0.05, 0.27, 0.5, 0.73, 0.95].map(
      (at) => +(least * ratio ** at).toPrecision(2),
    );
    const describe = ({ epoch, train, test }: Loss) =>
      `Epoch ${epoch}\nTrain ${figure(train)}\nTest ${figure(test)}`;
    return {
      height: 240,
      marginTop: 10,
      marginLeft: 48,
      marginRight: 10,
      x: {
        label: "Epoch",
        labelAnchor: "center",
        labelArrow: false,
        domain: [1, last],
        ticks: Math.min(last - 1, 8),
        tickFormat: "d",
      },
      y: {
        type,
        label: null,
        grid: true,
        nice: type === "linear",
        inset: 6,
        ticks: type === "log" ? logTicks : 6,
        tickSize: 0,
        tickFormat: (loss: number) => loss.toLocaleString("en-US"),
      },
      marks: [
        SERIES.map(({ key, colour, dashed }) => [
          Plot.line(losses, {
            x: "epoch",
            y: key,
            stroke: colour,
            strokeDasharray: dashed ? "4 3" : undefined,
          }),
          Plot.dot(losses.slice(-1), { x: "epoch", y: key, fill: colour }),
        ]),
        Plot.tip(losses, Plot.pointerX({ x: "epoch", y: "train", title: describe })),
      ],
    };
  }, [losses, epochs]);
  return (
    <div>
      <div className="row">
        <h3>Loss per glitch {options.y?.type === "log" && <small>log scale</small>}</h3>
        <Legend series={SERIES.filter(({ key }) => losses.some((loss) => isKnown(loss[key])))} />
      </div>
      <Chart label="Train and test loss by epoch" options={options} />
    </div>
  );
}
