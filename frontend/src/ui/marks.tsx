/** Small pieces that mean the same in every view. */

import type { ReactNode } from "react";

export function Swatch({ colour }: { colour: string }) {
  return <span className="swatch" style={{ background: colour }} />;
}

export function Simulated() {
  return (
    <span className="badge warning" title="Simulated strain, not a detector's">
      Simulated
    </span>
  );
}

/** A row of a `<dl className="facts">`. */
export function Fact(props: { name: string; hint?: string; wide?: boolean; children: ReactNode }) {
  return (
    <div title={props.hint} className={props.wide ? "whole" : undefined}>
      <dt>{props.name}</dt>
      <dd>{props.children}</dd>
    </div>
  );
}
