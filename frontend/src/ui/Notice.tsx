/** Empty, loading and failed states. */

import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: ReactNode;
  title: string;
  children?: ReactNode;
}

export function Notice({ icon, title, children }: Props) {
  return (
    <div className="notice">
      {icon}
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export const Spinner = () => <LoaderCircle className="spinner" />;

interface Query {
  error: Error | null;
  refetch: () => unknown;
}

/** Stand in for the data of queries that have none yet. */
export function Waiting({ what, queries }: { what: string; queries: Query[] }) {
  const failed = queries.filter((query) => query.error);
  if (!failed.length) {
    return (
      <div className="notice waiting" role="status">
        <Spinner />
        <p>Loading {what}…</p>
      </div>
    );
  }
  return (
    <Notice icon={<CircleAlert />} title={`Could not load ${what}`}>
      <p role="alert">{failed[0].error?.message}</p>
      <button className="button" onClick={() => failed.forEach((query) => void query.refetch())}>
        Try again
      </button>
    </Notice>
  );
}

/** Why the server refused something, beside the control that asked for it. */
export function Refusal({ error }: { error: Error | null }) {
  return (
    error && (
      <p className="refusal" role="alert">
        {error.message}
      </p>
    )
  );
}
