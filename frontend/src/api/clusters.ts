/** A run's clusters, the changes that analysts make to them, and the history of names. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Run, type Schemas } from "./client";
import { fetchColumn, runKey, runPath } from "./runs";

/** The clusters at the current cut, with each glitch's cluster id, or -1 for an outlier. */
export type Cut = Schemas["Clusters"] & { membership: Int32Array };

export function useCut(run: Run) {
  return useQuery({
    queryKey: ["live", "cut", ...runKey(run)],
    // One query, so that the list and the cloud change in the same frame.
    queryFn: async (): Promise<Cut> => {
      const [clusters, column] = await Promise.all([
        answer(api.GET("/api/v1/runs/{run}/clusters", runPath(run))),
        fetchColumn(run, "cluster"),
      ]);
      return { ...clusters, membership: new Int32Array(column) };
    },
  });
}

const clusterPath = (id: number) => ({ params: { path: { cluster_id: id } } });

export function useNameCluster(id: number) {
  return useMutation({
    mutationFn: (name: string) =>
      answer(api.PATCH("/api/v1/clusters/{cluster_id}", { ...clusterPath(id), body: { name } })),
  });
}

export function useSplitCluster(id: number) {
  return useMutation({
    mutationFn: () => answer(api.POST("/api/v1/clusters/{cluster_id}/split", clusterPath(id))),
  });
}

export function useMergeClusters() {
  return useMutation({
    mutationFn: (ids: number[]) => answer(api.POST("/api/v1/clusters/merge", { body: { ids } })),
  });
}

/** Cut the tree into this many clusters, or with null where the run chose to. */
export function useCutAt(run: Run) {
  return useMutation({
    mutationFn: (clusters: number | null) =>
      answer(api.PUT("/api/v1/runs/{run}/cut", { ...runPath(run), body: { clusters } })),
  });
}

export function useFamilies() {
  return useQuery({
    queryKey: ["live", "families"],
    queryFn: async () => (await answer(api.GET("/api/v1/families"))).items,
  });
}

export function useLabelEvents() {
  return useQuery({
    queryKey: ["live", "label-events"],
    queryFn: async () => (await answer(api.GET("/api/v1/label-events"))).items,
  });
}

export function useUndo() {
  return useMutation({
    mutationFn: (id: number) =>
      answer(
        api.POST("/api/v1/label-events/{event_id}/undo", { params: { path: { event_id: id } } }),
      ),
  });
}
