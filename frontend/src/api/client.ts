/** The typed client of the REST API, and the cache of its answers. */

import { MutationCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Run = Schemas["RunRecord"];
export type Cluster = Schemas["ClusterRecord"];
export type Glitch = Schemas["GlitchRecord"];
export type Job = Schemas["JobRecord"];

export const api = createClient<paths>();

/** The server's refusal, with a message fit to show. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly problem?: Schemas["Problem"],
  ) {
    super(problem?.detail ?? `The server answered ${status}. Its log may say why.`);
  }
}

/** Return the body of an answer, or throw an error whose message is fit to show. */
export async function answer<T>(
  request: Promise<{ data?: T; error?: Schemas["Problem"]; response: Response }>,
): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    throw new Error("The server is not answering.", { cause });
  });
  if (response.ok) return data as T;
  throw new Refused(response.status, error);
}

// A control room has no internet, and by default nothing is fetched while "offline".
const networkMode = "always";

export const queryClient = new QueryClient({
  // Answers go stale when the server's revision rises, not with time.
  defaultOptions: {
    queries: { networkMode, retry: false, staleTime: Infinity },
    mutations: { networkMode },
  },
  // A refusal too is a reason to look again: someone else may have changed the cut.
  mutationCache: new MutationCache({ onSettled: (): Promise<void> => refresh() }),
});

/** Fetch again whatever can change, which is every query whose key starts with "live". */
export function refresh(except?: string): Promise<void> {
  return queryClient.invalidateQueries({
    queryKey: ["live"],
    predicate: ({ queryKey }) => queryKey[1] !== except,
  });
}
