/** The server's health, its runs, and their glitches as binary columns. */

import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { answer, api, queryClient, refresh, type Run } from "./client";
import type { operations } from "./schema";

type Column = operations["get_column"]["parameters"]["path"]["column"];

/** One entry for each glitch of a run. A missing number is NaN. */
export interface Points {
  id: Uint32Array;
  position: Float32Array;
  /** In float32, GPS time would move in steps of 128 s. */
  time: Float64Array;
  frequency: Float32Array;
  snr: Float32Array;
}

/** Poll the server, and refresh the page's data when anyone changes the catalog. */
export function useHealth() {
  const health = useQuery({
    queryKey: ["health"],
    queryFn: () => answer(api.GET("/api/v1/health")),
    refetchInterval: 1500,
  });
  const { status, data } = health;
  const seen = useRef<{ revision?: number | null; lost?: boolean }>({});
  useEffect(() => {
    const { revision, lost } = seen.current;
    seen.current = { revision: data?.revision, lost: status === "error" };
    if (status !== "success") return;
    if (lost) void queryClient.invalidateQueries();
    else if (revision !== data.revision) void refresh();
  }, [status, data]);
  return health;
}

export function useRuns() {
  return useQuery({
    queryKey: ["live", "runs"],
    queryFn: async () => (await answer(api.GET("/api/v1/runs"))).items,
  });
}

export const runPath = (run: Run) => ({ params: { path: { run: String(run.id) } } });

/** Columns that share this key have the same rows. */
export const runKey = (run: Run) => [run.id, run.completed, run.glitches];

export async function fetchColumn(run: Run, column: Column): Promise<ArrayBuffer> {
  const body = await answer(
    api.GET("/api/v1/runs/{run}/columns/{column}", {
      params: { path: { run: String(run.id), column } },
      parseAs: "arrayBuffer",
    }),
  );
  return body ?? new ArrayBuffer(0); // the client gives nothing for an empty body
}

export function usePoints(run: Run) {
  return useQuery({
    queryKey: ["points", ...runKey(run)],
    queryFn: async (): Promise<Points> => {
      const columns = ["id", "position", "time", "frequency", "snr"] as const;
      const [id, position, time, frequency, snr] = await Promise.all(
        columns.map((column) => fetchColumn(run, column)),
      );
      return {
        id: new Uint32Array(id),
        position: new Float32Array(position),
        time: new Float64Array(time),
        frequency: new Float32Array(frequency),
        snr: new Float32Array(snr),
      };
    },
  });
}
