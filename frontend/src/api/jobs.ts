/** Jobs, and what the retraining form is made from. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { fieldsOf, type OpenApiDocument } from "../jobs/fields";
import { answer, api, type Job, type Schemas } from "./client";

export const isActive = (job: Job) => job.state === "queued" || job.state === "running";

export function useJobs() {
  return useQuery({
    queryKey: ["live", "jobs"],
    queryFn: async () => (await answer(api.GET("/api/v1/jobs"))).items,
    // The command line can start a job at any time.
    refetchInterval: (query) => (query.state.data?.some(isActive) ? 700 : 3000),
  });
}

export function useRetrain() {
  return useMutation({
    mutationFn: (changes: Omit<Schemas["Retrain"], "kind">) =>
      answer(api.POST("/api/v1/jobs", { body: { ...changes, kind: "retrain" } })),
  });
}

export function useJobAction(id: number) {
  return useMutation({
    mutationFn: (action: "cancel" | "resume") =>
      answer(api.POST(`/api/v1/jobs/{job_id}/${action}`, { params: { path: { job_id: id } } })),
  });
}

/** Read at run time, so that a new parameter on the server needs no change here. */
export function useRetrainSchema() {
  return useQuery({
    queryKey: ["retrain-schema"],
    queryFn: async () => {
      const [recipes, document] = await Promise.all([
        answer(api.GET("/api/v1/recipes")),
        fetch("/openapi.json").then((response) => response.json() as Promise<OpenApiDocument>),
      ]);
      return { recipes, fields: fieldsOf(document, "Retrain") };
    },
  });
}
