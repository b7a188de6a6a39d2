/** The figures by which a run is judged. */

import { useQuery } from "@tanstack/react-query";
import { answer, api, type Run, type Schemas } from "./client";
import { runKey, runPath } from "./runs";

export type Method = Schemas["SweepPoint"]["method"];
export const METHODS: Record<Method, string> = { spectral: "Spectral", kmeans: "k-means++" };

/** One clustering of the sweep. */
export interface Sweep {
  method: Method;
  k: number;
}

export function useDiagnostics(run: Run) {
  return useQuery({
    queryKey: ["live", "diagnostics", run.id],
    queryFn: () => answer(api.GET("/api/v1/runs/{run}/diagnostics", runPath(run))),
  });
}

/** Each glitch's cluster, from 0 to k - 1, in one clustering of the sweep. */
export function useSweepLabels(run: Run, sweep: Sweep | undefined) {
  return useQuery({
    queryKey: ["sweep", ...runKey(run), sweep],
    enabled: sweep !== undefined,
    queryFn: async () => {
      const body = await answer(
        api.GET("/api/v1/runs/{run}/diagnostics/sweep/{method}/{k}", {
          params: { path: { run: String(run.id), ...sweep! } },
          parseAs: "arrayBuffer",
        }),
      );
      return new Uint8Array(body);
    },
    // Between two previews the cloud should not flash back to the run's own colours.
    placeholderData: (earlier, query) =>
      sweep && query?.queryKey[1] === run.id ? earlier : undefined,
  });
}

export function exampleUrl(run: Run, glitch: number, side: "input" | "reconstruction"): string {
  return `/api/v1/runs/${run.id}/diagnostics/examples/${glitch}/${side}.png`;
}
