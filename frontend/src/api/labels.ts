/** Labels, families, and the history of every change. */

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { answer, api, Refused, type Schemas } from "./client";
import { currentEdits, forget, tell, type Change } from "./edits";

const PAGE = 50;

/** With null, take the labels away. */
export const label =
  (ids: number[], family: string | null): Change =>
  (stamp) =>
    answer(api.POST("/api/v1/labels", { body: { ...stamp, ids, family } }));

const familyPath = (id: number) => ({ params: { path: { family_id: id } } });

export const changeFamily =
  (id: number, fields: Pick<Schemas["FamilyChange"], "name" | "colour" | "notes">): Change =>
  (stamp) =>
    answer(
      api.PATCH("/api/v1/families/{family_id}", {
        ...familyPath(id),
        body: { ...stamp, ...fields },
      }),
    );

export const mergeFamily =
  (id: number, into: number): Change =>
  (stamp) =>
    answer(
      api.POST("/api/v1/families/{family_id}/merge", {
        ...familyPath(id),
        body: { ...stamp, into },
      }),
    );

export const undoEvent =
  (id: number): Change =>
  (body) =>
    answer(
      api.POST("/api/v1/label-events/{event_id}/undo", {
        params: { path: { event_id: id } },
        body,
      }),
    );

/** Undo this tab's latest change or, from `undone`, its latest undoing. */
export const undoLatest =
  (pile: "done" | "undone"): Change =>
  async (stamp) => {
    const event = currentEdits()[pile].at(-1);
    if (!event) {
      const verb = pile === "done" ? "undo" : "redo";
      return void tell({ text: `This tab has nothing to ${verb}. History lists every change.` });
    }
    return undoEvent(event.id)(stamp).catch((error: unknown) => {
      if (error instanceof Refused && [404, 409].includes(error.status)) forget(event);
      throw error;
    });
  };

export function useLabelEvents() {
  return useInfiniteQuery({
    queryKey: ["live", "label-events"],
    initialPageParam: undefined as number | undefined,
    queryFn: async ({ pageParam: before }) => {
      const params = { query: { limit: PAGE, before } };
      return (await answer(api.GET("/api/v1/label-events", { params }))).items;
    },
    getNextPageParam: (page) => page.at(PAGE - 1)?.id,
  });
}

export function useLabelSteps(id: number) {
  return useQuery({
    queryKey: ["live", "label-steps", id],
    queryFn: async () => {
      const params = { path: { glitch_id: id } };
      return (await answer(api.GET("/api/v1/glitches/{glitch_id}/history", { params }))).items;
    },
  });
}
