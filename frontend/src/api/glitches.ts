/** Glitches by id and by time, and their scans. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { answer, api } from "./client";

export const DURATIONS = [0.5, 1, 2, 4];
export const COLOUR_LIMIT = 25.5;
const NEAREST = 50;

export function scanUrl(id: number, duration: number, run?: number): string {
  return `/api/v1/glitches/${id}/qscan.png?duration=${duration}${run ? `&run=${run}` : ""}`;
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

/** The glitches within `window` seconds of a time as typed, the nearest first. */
export function useGlitchesNear(gps: string, window: number) {
  return useQuery({
    queryKey: ["live", "near", gps, window],
    queryFn: () =>
      answer(api.GET("/api/v1/glitches", { params: { query: { gps, window, limit: NEAREST } } })),
    staleTime: 0, // coverage changes while a job runs, and the revision does not
  });
}
