/** Making a run current, deleting one, comparing two, and estimating the next. */

import { keepPreviousData, useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Run, type Schemas } from "./client";
import { runPath } from "./runs";

export function useMakeCurrent() {
  return useMutation({
    mutationFn: (id: number) => answer(api.PUT("/api/v1/runs/current", { body: { id } })),
  });
}

const DELETING = { mutationKey: ["delete-run"] };

export function useDeleteRun() {
  return useMutation({
    ...DELETING,
    mutationFn: (run: Run) => answer(api.DELETE("/api/v1/runs/{run}", runPath(run))),
  });
}

export function useComparison(earlier: Run, later: Run) {
  const params = { ...runPath(later).params, query: { earlier: earlier.id } };
  return useQuery({
    queryKey: ["live", "comparison", earlier.id, later.id],
    enabled: !useIsMutating(DELETING), // one of the two may be gone already
    queryFn: async () => (await answer(api.GET("/api/v1/runs/{run}/comparison", { params }))).items,
  });
}

/** It fails for whatever reason the job would be refused. */
export function useEstimate(current: Run, body: Schemas["RetrainParameters"]) {
  return useQuery({
    queryKey: ["estimate", current.id, current.glitches, body],
    queryFn: () => answer(api.POST("/api/v1/runs/current/estimate", { body })),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
}
