/** Jobs, the workers that take them, and what their forms are made from. */

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useAuthor } from "../account/identity";
import { fieldsOf, type OpenApiDocument } from "../jobs/fields";
import { answer, api, type Job, type Schemas } from "./client";

export type JobRequest = Schemas["Retrain"] | Schemas["NewRun"] | Schemas["Update"];

export const JOBS_AT_FIRST = 20;

export const isActive = (job: Job) => job.state === "queued" || job.state === "running";

// The command line can start a job at any time.
const pace = (busy?: boolean) => (busy ? 700 : 3000);

/** The latest `limit` updates and as many other jobs, since a watched folder makes thousands. */
export function useJobs({ limit = JOBS_AT_FIRST, showsProgress = true } = {}) {
  const list = (kind: string[]) =>
    answer(api.GET("/api/v1/jobs", { params: { query: { kind, limit } } }));
  return useQuery({
    queryKey: ["live", "jobs", limit],
    queryFn: async () => {
      const lists = await Promise.all([list(["update"]), list(["run", "retrain", "demo"])]);
      return lists.flatMap(({ items }) => items).sort((a, b) => b.id - a.id);
    },
    refetchInterval: (query) => pace(showsProgress && query.state.data?.some(isActive)),
    placeholderData: keepPreviousData,
  });
}

/** A job that is too old to be in the list. */
export function useJob(job_id: number) {
  return useQuery({
    queryKey: ["live", "job", job_id],
    queryFn: () => answer(api.GET("/api/v1/jobs/{job_id}", { params: { path: { job_id } } })),
    refetchInterval: ({ state }) => state.data && isActive(state.data) && pace(true),
  });
}

export function useWorkers() {
  return useQuery({
    queryKey: ["live", "workers"],
    queryFn: () => answer(api.GET("/api/v1/workers")),
    refetchInterval: ({ state }) => (state.data?.queue.length ? 1000 : pace()),
    staleTime: 0,
  });
}

export function useStartJob() {
  const params = { query: { author: useAuthor() } };
  return useMutation({
    mutationFn: (body: JobRequest) => answer(api.POST("/api/v1/jobs", { params, body })),
  });
}

export function useJobAction(id: number) {
  return useMutation({
    mutationFn: (action: "cancel" | "resume") =>
      answer(api.POST(`/api/v1/jobs/{job_id}/${action}`, { params: { path: { job_id: id } } })),
  });
}

/** Read at run time, so that a new parameter on the server needs no change here. */
export function useParameters() {
  return useQuery({
    queryKey: ["parameters"],
    queryFn: async () => {
      const [recipes, document] = await Promise.all([
        answer(api.GET("/api/v1/recipes")),
        fetch("/openapi.json").then((response) => response.json() as Promise<OpenApiDocument>),
      ]);
      const ofTheData = fieldsOf(document, "Update").map(({ name }) => name);
      return {
        recipes,
        retrain: fieldsOf(document, "Retrain"),
        run: fieldsOf(document, "NewRun").filter(({ name }) => !ofTheData.includes(name)),
      };
    },
  });
}
