/** The server's health and its runs. */

import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { answer, api, queryClient, refresh, type Run } from "./client";
import type { operations } from "./schema";

export type Column = operations["get_column"]["parameters"]["path"]["column"] | "witness";

/** Poll the server, and when anyone changes the catalog refresh all but the jobs, which poll. */
export function useHealth() {
  const seen = useRef<{ revision?: number | null; lost?: boolean }>({});
  const health = useQuery({
    queryKey: ["health"],
    queryFn: async () => {
      const now = await answer(api.GET("/api/v1/health"));
      return { ...now, changing: now.revision !== (seen.current.revision ?? now.revision) };
    },
    // Each change makes every open page fetch again, so a run of them is taken together.
    refetchInterval: ({ state }) => (state.data?.changing ? 2000 : 600),
  });
  const { status, data } = health;
  useEffect(() => {
    const { revision, lost } = seen.current;
    seen.current = { revision: data?.revision, lost: status === "error" };
    if (status !== "success") return;
    if (lost) void queryClient.invalidateQueries();
    else if (revision !== undefined && revision !== data.revision) void refresh("jobs");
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

const held = new Map<Column, { run: number; tag: string | null; bytes: ArrayBuffer }>();

/** The bytes are shared by all who ask, so do not change them. */
export async function fetchColumn(run: Run, column: Column): Promise<ArrayBuffer> {
  const before = held.get(column);
  const headers = { "If-None-Match": before?.run === run.id ? before.tag : null };
  const options = { headers, parseAs: "arrayBuffer" } as const;
  const request =
    column === "witness"
      ? api.GET("/api/v1/runs/{run}/witnesses/column", { ...options, ...runPath(run) })
      : api.GET("/api/v1/runs/{run}/columns/{column}", {
          ...options,
          params: { path: { run: String(run.id), column } },
        });
  const response = (await request.catch(() => undefined))?.response;
  if (response?.status === 304) return before!.bytes;
  const bytes = (await answer(request)) ?? new ArrayBuffer(0); // an empty body gives nothing
  held.set(column, { run: run.id, tag: response!.headers.get("ETag"), bytes });
  return bytes;
}

/** The time that was analysed, and with a `reason` the time that was not. */
export function useSegments(run: Run) {
  return useQuery({
    queryKey: ["live", "segments", run.id],
    queryFn: async () => (await answer(api.GET("/api/v1/runs/{run}/segments", runPath(run)))).items,
  });
}
