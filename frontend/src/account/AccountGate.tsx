import type { ReactNode } from "react";

export function AccountGate({ children }: { children: ReactNode }) {
  return children;
}
