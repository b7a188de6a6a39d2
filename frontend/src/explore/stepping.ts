/** Going through the selection one glitch at a time. */

import { useEffect, useMemo, useRef } from "react";
import { rowOf } from "../selection/table";
import { currentPlace, inspect, usePlace } from "../state/navigation";
import { useKeys } from "../ui/keys";
import { useExploration } from "./exploration";

export interface Stepper {
  /** The inspected glitch's place in the selection, or -1. */
  at: number;
  length: number;
  step: (by: number) => void;
}

export function useStepping(): Stepper {
  const { table, order, filters } = useExploration();
  const { glitch } = usePlace();
  const at = useMemo(() => order.indexOf(rowOf(table, glitch) ?? -1), [order, table, glitch]);
  // Labelling a glitch can take it out of the selection, and the next has then taken its place.
  const left = useRef(0);
  useEffect(() => void (left.current = 0), [filters]);
  useEffect(() => {
    if (at >= 0) left.current = at;
  }, [at, filters]);

  const step = (by: number) => {
    if (currentPlace().at !== undefined || !order.length) return;
    const to = at >= 0 ? at + by : left.current + Math.min(by, 0);
    inspect(table.id[order[Math.max(0, Math.min(order.length - 1, to))]]);
  };
  useKeys({ ArrowRight: () => step(1), ArrowLeft: () => step(-1) });
  return { at, length: order.length, step };
}
