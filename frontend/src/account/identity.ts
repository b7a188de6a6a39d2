import type { Schemas } from "../api/client";

export function useRole(): Schemas["Me"]["role"] {
  return "admin";
}

/** The name to send with an edit where no one signs in. */
export function useAuthor(): string | undefined {
  return undefined;
}
