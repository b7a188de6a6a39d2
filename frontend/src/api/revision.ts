import { answer, api } from "./client";

/** Fetch something, with a revision that it is at least as new as. Edits of it send that back. */
export async function withRevision<T>(load: () => Promise<T>): Promise<T & { revision: number }> {
  const { revision } = await answer(api.GET("/api/v1/health"));
  return { ...(await load()), revision: revision ?? 0 };
}
