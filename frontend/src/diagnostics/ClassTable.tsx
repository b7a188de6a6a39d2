import type { Run, Schemas } from "../api/client";
import type { Cut } from "../api/clusters";
import { clusterLook } from "../clusters/groups";
import { GREY } from "../clusters/palette";
import { count, figure, percent, score } from "../ui/format";
import { Swatch } from "../ui/marks";

interface Props {
  run: Run;
  cut: Cut;
  silhouettes: Schemas["Silhouettes"][];
}

const RANGES = [
  ["frequency", "Frequency (Hz)"],
  ["duration", "Duration (s)"],
  ["snr", "SNR"],
] as const;

export function ClassTable({ run, cut, silhouettes }: Props) {
  const ranges = RANGES.filter(([key]) => cut.items.some((cluster) => cluster[key]));
  const opening = (title: string, colour: string, size: number) => (
    <>
      <th scope="row">
        <span className="row">
          <Swatch colour={colour} />
          <span className="clipped">{title}</span>
        </span>
      </th>
      <td>{count(size)}</td>
      <td>{percent(size / run.glitches)}</td>
    </>
  );
  return (
    <div className="wide" tabIndex={0}>
      <table className="table">
        <thead>
          <tr>
            <th>Class</th>
            <th>Glitches</th>
            <th>Share</th>
            {ranges.map(([key, name]) => (
              <th key={key}>{name}</th>
            ))}
            <th>Silhouette</th>
            <th>Stability</th>
          </tr>
        </thead>
        <tbody>
          {cut.items.map((cluster) => {
            const { title, colour } = clusterLook(cluster);
            return (
              <tr key={cluster.id}>
                {opening(title, colour, cluster.size)}
                {ranges.map(([key]) => (
                  <td key={key}>
                    {cluster[key] && `${figure(cluster[key].low)}–${figure(cluster[key].high)}`}
                  </td>
                ))}
                <td>{score(silhouettes.find((found) => found.cluster === cluster.id)?.mean)}</td>
                <td>{score(cluster.stability)}</td>
              </tr>
            );
          })}
          {cut.outliers > 0 && <tr>{opening("Outliers", GREY, cut.outliers)}</tr>}
        </tbody>
      </table>
    </div>
  );
}
