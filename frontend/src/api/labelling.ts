/** Labelling from a list that the server made, so that a colleague's later label is not lost. */

import { answer, api, type Schemas } from "./client";

export type LabelEvent = Schemas["EventRecord"];

/** Fetch something, with a revision that it is at least as new as. Edits of it send that back. */
export async function withRevision<T>(load: () => Promise<T>): Promise<T & { revision: number }> {
  const { revision } = await answer(api.GET("/api/v1/health"));
  return { ...(await load()), revision: revision ?? 0 };
}

export const postLabels = (body: Schemas["Labelling"]) =>
  answer(api.POST("/api/v1/labels", { body }));

export const postRejection = (body: Schemas["Rejecting"]) =>
  answer(api.POST("/api/v1/rejections", { body }));

export const postUndo = (event_id: number, author?: string) =>
  answer(
    api.POST("/api/v1/label-events/{event_id}/undo", {
      params: { path: { event_id } },
      body: { author },
    }),
  );
