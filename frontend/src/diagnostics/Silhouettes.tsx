import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import type { Schemas } from "../api/client";
import type { Group } from "../clusters/groups";
import { Chart } from "../ui/Chart";
import { score } from "../ui/format";

interface Props {
  silhouettes: Schemas["Silhouettes"][];
  groups: Map<number, Group>;
}

/** Each cluster gets a band of the same height, so that a rare family is as legible as any. */
export function Silhouettes({ silhouettes, groups }: Props) {
  const options = useMemo((): Plot.PlotOptions => {
    const bands = [...groups.values()].flatMap((group) =>
      silhouettes
        .filter(({ cluster }) => cluster === group.key)
        .map((found) => ({ ...found, group })),
    );
    const least = Math.min(0, ...bands.map(({ values }) => values.at(-1) ?? 0));
    const middle = (_: unknown, band: number) => band + 0.5;
    return {
      height: 30 * bands.length + 56,
      marginTop: 20, // clear of the download button
      marginLeft: 110,
      marginRight: 70,
      x: {
        label: "Silhouette",
        labelAnchor: "center",
        labelArrow: false,
        domain: [least, 1],
        nice: true,
        grid: true,
      },
      y: { axis: null, domain: [bands.length, 0] },
      marks: [
        bands.map(({ values, group }, band) =>
          Plot.areaX([...values, values.at(-1)], {
            y: (_: unknown, rank: number) => band + 0.1 + (0.8 * rank) / values.length,
            curve: "step-before",
            fill: group.colour,
          }),
        ),
        Plot.ruleX([0]),
        Plot.text(bands, {
          y: middle,
          text: bands.map(({ group }) => group.title),
          frameAnchor: "left",
          dx: -110,
          lineWidth: 9,
          textOverflow: "ellipsis",
          fill: "var(--text)",
        }),
        Plot.text(bands, {
          y: middle,
          text: bands.map(({ mean }) => `mean ${score(mean)}`),
          frameAnchor: "right",
          dx: 70,
        }),
      ],
    };
  }, [silhouettes, groups]);
  if (!silhouettes.length) return <p className="muted">Silhouettes need two clusters or more.</p>;
  return <Chart label="Silhouettes by cluster" options={options} />;
}
