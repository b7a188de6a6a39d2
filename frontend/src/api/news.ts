/** Candidate families, and rates that have changed. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { naturalSplit } from "../news/split";
import { answer, api, type Run } from "./client";
import { withRevision } from "./revision";
import { fetchColumn, runKey, runPath } from "./runs";
import type { operations } from "./schema";

export type Periods = operations["list_rate_changes"]["parameters"]["query"];

export function useNews(run: Run) {
  return useQuery({
    queryKey: ["live", "news", run.id],
    queryFn: () => withRevision(() => answer(api.GET("/api/v1/runs/{run}/news", runPath(run)))),
  });
}

/** The run's analysed time and where to divide it, or null if it has none. */
export function useNaturalSplit(run: Run) {
  return useQuery({
    queryKey: ["split", ...runKey(run), run.analysed_seconds],
    queryFn: async () => {
      const [segments, times] = await Promise.all([
        answer(api.GET("/api/v1/runs/{run}/segments", runPath(run))),
        run.added ? fetchColumn(run, "time") : new ArrayBuffer(0),
      ]);
      return naturalSplit(segments.items, new Float64Array(times), run.glitches - run.added);
    },
    placeholderData: keepPreviousData,
  });
}

export function useRateChanges(run: Run, query: Periods) {
  return useQuery({
    queryKey: ["live", "rate-changes", run.id, query],
    queryFn: () =>
      answer(
        api.GET("/api/v1/runs/{run}/rate-changes", { params: { ...runPath(run).params, query } }),
      ),
    placeholderData: keepPreviousData,
  });
}
