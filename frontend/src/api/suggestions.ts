/** The labels that are suggested, and examples of the families that they name. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { answer, api, type Run, type Schemas } from "./client";
import type { Change } from "./edits";
import { withRevision } from "./revision";
import { fetchColumn, runPath } from "./runs";

const QUEUE_LENGTH = 500;
const EXAMPLES = 9;

export function useSuggestions(run: Run, family?: number) {
  const params = { ...runPath(run).params, query: { family, limit: QUEUE_LENGTH } };
  return useQuery({
    queryKey: ["live", "suggestions", run.id, family],
    queryFn: () =>
      withRevision(() => answer(api.GET("/api/v1/runs/{run}/suggestions", { params }))),
    placeholderData: keepPreviousData,
  });
}

export const reject =
  ({ glitch, family }: Schemas["Suggestion"]): Change =>
  (stamp) =>
    answer(api.POST("/api/v1/rejections", { body: { ...stamp, ids: [glitch], family } }));

/** Every suggestion of a run. It is not live: what is accepted is what was looked at. */
export function useAllSuggestions(run: Run) {
  return useQuery({
    queryKey: ["all-suggestions", run.id],
    queryFn: () =>
      withRevision(async () => {
        const columns = ["id", "suggested_family", "suggestion_confidence"] as const;
        const [id, family, confidence] = await Promise.all(
          columns.map((column) => fetchColumn(run, column)),
        );
        return {
          id: new Uint32Array(id),
          family: new Int32Array(family),
          confidence: new Float32Array(confidence),
        };
      }),
    gcTime: 0,
  });
}

/** Some of a family's labelled members. They stay put while the analyst goes through the queue. */
export function useExamples(run: Run, name: string) {
  const query = { run: run.id, family: [name], limit: 10 * EXAMPLES };
  return useQuery({
    queryKey: ["examples", run.id, name],
    queryFn: async () => {
      const { items } = await answer(api.GET("/api/v1/glitches", { params: { query } }));
      return items
        .filter(({ novelty }) => novelty !== null)
        .sort((a, b) => a.novelty! - b.novelty!)
        .slice(0, EXAMPLES)
        .map(({ id }) => id);
    },
    gcTime: 0,
  });
}
