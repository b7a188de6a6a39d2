/** What the user may do, and the name that goes with their edits. */

import { useSyncExternalStore } from "react";
import { useMe, type Me } from "../api/account";

export const ROLES: Record<Me["role"], string> = {
  viewer: "Looks and exports, and changes nothing.",
  analyst: "Also labels glitches, adds data and retrains.",
  admin: "Also deletes runs and manages accounts.",
};

export const VIEWER_NOTE = "Your account is a viewer’s. Ask an admin to make it an analyst’s.";

export function useRole(): Me["role"] {
  return useMe().data?.role ?? "viewer";
}

export const useCanEdit = () => useRole() !== "viewer";

const KEY = "glitchscope-author";

function subscribe(listener: () => void) {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** The name to send with an edit where no one signs in. */
export function useAuthor(): string | undefined {
  const name = useSyncExternalStore(subscribe, () => localStorage.getItem(KEY));
  return useMe().data?.via === "loopback" && name ? name : undefined;
}

export function setAuthor(name: string): void {
  localStorage.setItem(KEY, name.trim());
  dispatchEvent(new StorageEvent("storage")); // the browser tells only other tabs
}
