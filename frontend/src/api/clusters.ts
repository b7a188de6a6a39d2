/** A run's clusters and labels, and the changes that analysts make to its clusters. */

import { useQuery } from "@tanstack/react-query";
import { answer, api, type Run, type Schemas } from "./client";
import { readColumn } from "./columns";
import type { Change } from "./edits";
import { runPath } from "./runs";

export type Family = Schemas["FamilyRecord"];

/** What can change about a run's glitches, as it stood at `revision`. */
export type Cut = Schemas["Clusters"] & {
  /** Each glitch's cluster id, or -1 for an outlier. */
  membership: Int32Array;
  /** The oldest first, which is the order of their number keys. */
  families: Family[];
  /** Each glitch's family id, or 0. */
  family: Int32Array;
};

const fetchFamilies = async () => (await answer(api.GET("/api/v1/families"))).items;

export function useCut(run: Run) {
  return useQuery({
    queryKey: ["live", "cut", run.id],
    // One query, so that the lists and the cloud change in the same frame.
    queryFn: async (): Promise<Cut> => {
      const [clusters, membership, families, family] = await Promise.all([
        answer(api.GET("/api/v1/runs/{run}/clusters", runPath(run))),
        readColumn(run, "cluster", Int32Array),
        fetchFamilies(),
        readColumn(run, "family", Int32Array),
      ]);
      return { ...clusters, membership, families: families.sort((a, b) => a.id - b.id), family };
    },
  });
}

export function useFamilies() {
  return useQuery({ queryKey: ["live", "families"], queryFn: fetchFamilies });
}

const clusterPath = (id: number) => ({ params: { path: { cluster_id: id } } });
const eventOf = ({ event }: { event?: Schemas["EventRecord"] | null }) => event;

export const nameCluster =
  (id: number, name: string, keep_labels: boolean): Change =>
  (stamp) =>
    answer(
      api.PATCH("/api/v1/clusters/{cluster_id}", {
        ...clusterPath(id),
        body: { ...stamp, name, keep_labels },
      }),
    ).then(eventOf);

export const splitCluster =
  (id: number): Change =>
  (body) =>
    answer(api.POST("/api/v1/clusters/{cluster_id}/split", { ...clusterPath(id), body })).then(
      eventOf,
    );

export const mergeClusters =
  (ids: number[]): Change =>
  (stamp) =>
    answer(api.POST("/api/v1/clusters/merge", { body: { ...stamp, ids } })).then(eventOf);

/** Cut the tree into this many clusters, or with null where the run chose to. */
export const cutAt =
  (run: Run, clusters: number | null): Change =>
  (stamp) =>
    answer(
      api.PUT("/api/v1/runs/{run}/cut", { ...runPath(run), body: { ...stamp, clusters } }),
    ).then(eventOf);

/** Cluster some glitches by themselves, into this many or with null as many as there seem to be. */
export const recluster =
  (run: Run, ids: number[], clusters: number | null): Change =>
  (stamp) =>
    answer(
      api.POST("/api/v1/runs/{run}/recluster", {
        ...runPath(run),
        body: { ...stamp, ids, clusters },
      }),
    ).then(eventOf);
