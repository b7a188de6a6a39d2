import { useMemo } from "react";
import { useMeasure, useWitnessColumn } from "../api/columns";
import { useSweepLabels } from "../api/diagnostics";
import { groupBySweep, groupByWitness } from "../clusters/groups";
import { useExploration } from "../explore/exploration";
import { byGroup, byNumber } from "../plot/colouring";
import { hasAny } from "../selection/table";
import { usePlace } from "../state/navigation";

/** The cloud's colours. Until a column that they need has come, they are the clusters'. */
export function useColouring() {
  const { run, table, clusters, families } = useExploration();
  const { colour, preview } = usePlace();
  const novelty = useMeasure(run, "novelty", colour === "novelty");
  const witness = useWitnessColumn(run, colour === "witness");
  const sweep = useSweepLabels(run, preview);
  const k = preview?.k;

  const colouring = useMemo(() => {
    const { size } = table;
    if (k && sweep.data) return byGroup(groupBySweep(sweep.data, k, size));
    if (colour === "family") return byGroup(families);
    if (colour === "witness" && witness.data) {
      return byGroup(groupByWitness(witness.data.channels, witness.data.membership, size));
    }
    if (colour === "novelty" && novelty.data) return byNumber(colour, novelty.data, clusters);
    if (
      (colour === "snr" || colour === "frequency" || colour === "time") &&
      hasAny(table[colour])
    ) {
      return byNumber(colour, table[colour], clusters);
    }
    return byGroup(clusters);
  }, [colour, k, sweep.data, witness.data, novelty.data, table, clusters, families]);

  const error = { novelty: novelty.error, witness: witness.error }[colour as string];
  const empty =
    (colour === "witness" &&
      witness.data?.channels.length === 0 &&
      "No glitch has a witness. Import hveto’s results in Data.") ||
    (colour === "family" && families.list.length === 1 && "No glitch has a label yet.");
  return { colouring, note: error?.message ?? empty, previewError: sweep.error };
}
