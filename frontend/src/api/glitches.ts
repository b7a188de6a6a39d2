/** Glitches by id and by time, and scans. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";

export const DURATIONS = [0.5, 1, 2, 4];
export const COLOUR_LIMIT = 25.5;
const NEAREST = 50;

export type GlitchDetail = NonNullable<ReturnType<typeof useGlitch>["data"]>;
export type Scan = NonNullable<ReturnType<typeof useScanAt>["data"]>;

const limited = (limit: number) => (limit === COLOUR_LIMIT ? "" : `&limit=${limit}`);

export function scanUrl(id: number, duration: number, run?: number, limit = COLOUR_LIMIT): string {
  const query = `duration=${duration}${run ? `&run=${run}` : ""}${limited(limit)}`;
  return `/api/v1/glitches/${id}/qscan.png?${query}`;
}

export function scanAtUrl(gps: number, ifo: string, duration: number, limit: number): string {
  return `/api/v1/scans/qscan.png?duration=${duration}&gps=${gps}&ifo=${ifo}${limited(limit)}`;
}

export function useGlitch(id: number, run?: number) {
  return useQuery({
    queryKey: ["live", "glitch", id, run],
    queryFn: () =>
      answer(
        api.GET("/api/v1/glitches/{glitch_id}", {
          params: { path: { glitch_id: id }, query: { run } },
        }),
      ),
    placeholderData: keepPreviousData,
  });
}

export function useLookAlikes(id: number, run: number, limit: number, enabled: boolean) {
  return useQuery({
    queryKey: ["live", "similar", id, run, limit],
    queryFn: async () => {
      const params = { path: { glitch_id: id }, query: { run, limit } };
      return (await answer(api.GET("/api/v1/glitches/{glitch_id}/similar", { params }))).items;
    },
    enabled,
  });
}

/** Have a worker whiten and draw the strain at a time. That takes about half a second. */
export function useScanAt(gps: number, ifo: string | undefined, enabled = true) {
  return useQuery({
    queryKey: ["scan", gps, ifo],
    queryFn: ({ signal }) =>
      answer(api.GET("/api/v1/scans", { params: { query: { gps: String(gps), ifo } }, signal })),
    enabled,
    gcTime: 60_000,
  });
}

/** The glitches within `window` seconds of a time as typed, the nearest first. */
export function useGlitchesNear(gps: string, window: number) {
  return useQuery({
    queryKey: ["live", "near", gps, window],
    queryFn: () =>
      answer(api.GET("/api/v1/glitches", { params: { query: { gps, window, limit: NEAREST } } })),
    placeholderData: (earlier, query) => (query?.queryKey[2] === gps ? earlier : undefined),
    staleTime: 0, // coverage changes while a job runs, and the revision does not
  });
}

/** Have the server read a typed time, so that the page takes every spelling that the API does. */
export async function parseTime(gps: string): Promise<number> {
  const query = { gps, window: 0, limit: 1 };
  return (await answer(api.GET("/api/v1/glitches", { params: { query } }))).gps!;
}
