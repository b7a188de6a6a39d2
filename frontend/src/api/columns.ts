/** A run's glitches as binary columns. They only grow, so any two agree up to the shorter. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { answer, api, type Run } from "./client";
import { fetchColumn, runKey, runPath, type Column } from "./runs";

/** What never changes about each glitch. A missing number is NaN. */
export interface Points {
  id: Uint32Array;
  /** Three numbers to a glitch, or none at all in a run with no map. */
  position: Float32Array;
  /** In float32, GPS time would move in steps of 128 s. */
  time: Float64Array;
  frequency: Float32Array;
  snr: Float32Array;
  hasScan: Uint8Array;
  /** As `detectorCode` gives it. */
  detector: Uint16Array;
}

export const detectorCode = (ifo: string) => ifo.charCodeAt(0) | (ifo.charCodeAt(1) << 8);
export const detectorName = (code: number) =>
  code ? String.fromCharCode(code & 255, code >> 8) : "";

const arrays = new WeakMap<ArrayBuffer, unknown>();

/** An unchanged column comes back as the same array, so that nothing is worked out again. */
export async function readColumn<T>(
  run: Run,
  column: Column,
  Type: new (buffer: ArrayBuffer) => T,
) {
  const bytes = await fetchColumn(run, column);
  if (!arrays.has(bytes)) arrays.set(bytes, new Type(bytes));
  return arrays.get(bytes) as T;
}

export function usePoints(run: Run) {
  return useQuery({
    queryKey: ["points", ...runKey(run)],
    queryFn: async (): Promise<Points> => {
      const [id, position, time, frequency, snr, hasScan, detector] = await Promise.all([
        readColumn(run, "id", Uint32Array),
        run.has_map ? readColumn(run, "position", Float32Array) : new Float32Array(),
        readColumn(run, "time", Float64Array),
        readColumn(run, "frequency", Float32Array),
        readColumn(run, "snr", Float32Array),
        readColumn(run, "has_scan", Uint8Array),
        readColumn(run, "detector", Uint16Array),
      ]);
      const size = Math.min(...[id, time, frequency, snr, hasScan, detector].map((c) => c.length));
      const rows = run.has_map ? Math.min(size, position.length / 3) : size;
      return { id: id.subarray(0, rows), position, time, frequency, snr, hasScan, detector };
    },
    placeholderData: keepPreviousData,
    gcTime: 10_000, // a run that grows by the second would otherwise leave hundreds of copies
  });
}

/** A column that only some views need. */
export function useMeasure(run: Run, column: "novelty" | "typicality", enabled: boolean) {
  return useQuery({
    queryKey: ["live", "column", run.id, column],
    queryFn: () => readColumn(run, column, Float32Array),
    enabled,
  });
}

export function useSuggestedFamilies(run: Run, enabled: boolean) {
  return useQuery({
    queryKey: ["live", "column", run.id, "suggested_family"],
    queryFn: () => readColumn(run, "suggested_family", Int32Array),
    enabled,
  });
}

/** The channels with which hveto vetoed glitches, and each glitch's place among them or -1. */
export function useWitnessColumn(run: Run, enabled: boolean) {
  return useQuery({
    queryKey: ["live", "column", run.id, "witness"],
    queryFn: async () => {
      const [{ channels }, membership] = await Promise.all([
        answer(api.GET("/api/v1/runs/{run}/witnesses", runPath(run))),
        readColumn(run, "witness", Int32Array),
      ]);
      return { channels: channels.map(({ channel }) => channel), membership };
    },
    enabled,
  });
}
