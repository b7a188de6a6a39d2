/** The server's data folders, uploads, previews, and labels or witnesses that come back. */

import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schemas } from "./client";
import { remember } from "./edits";

export type Intake = Schemas["NewRun"] | Schemas["Update"];

const PAGE = 200;

/** With no path, the data folders themselves. */
export function useFolder(path: string | undefined) {
  return useInfiniteQuery({
    queryKey: ["folder", path],
    queryFn: ({ pageParam: offset }) =>
      answer(api.GET("/api/v1/data/files", { params: { query: { path, offset, limit: PAGE } } })),
    initialPageParam: 0,
    getNextPageParam: ({ total }, _, offset) => (offset + PAGE < total ? offset + PAGE : undefined),
    staleTime: 0,
  });
}

/** Upload files in turn, so that one that is refused costs none of those before it. */
export function useUpload(onEach: (upload: Schemas["Upload"]) => void) {
  return useMutation({
    mutationFn: async (files: File[]) => {
      for (const file of files) {
        const request = api.POST("/api/v1/data/uploads", {
          params: { query: { name: file.name } },
          headers: { "Content-Type": "application/octet-stream" },
          body: "",
          bodySerializer: () => file,
        });
        onEach(await answer(request));
      }
    },
  });
}

export function usePreview(body: Intake | null) {
  return useQuery({
    queryKey: ["preview", body],
    enabled: body !== null,
    queryFn: ({ signal }) => answer(api.POST("/api/v1/data/preview", { body: body!, signal })),
    gcTime: 0, // the files may change
  });
}

export interface Importing {
  files: File[];
  overwrite: boolean;
  dry_run: boolean;
}

function multipart(name: string, files: File[]) {
  const form = new FormData();
  for (const file of files) form.append(name, file);
  return () => form;
}

export async function importLabels({ files, ...query }: Importing & { author?: string }) {
  const outcome = await answer(
    api.POST("/api/v1/imports/labels", {
      params: { query },
      body: { file: "" },
      bodySerializer: multipart("file", files),
    }),
  );
  if (outcome.event) {
    const params = { query: { before: outcome.event + 1, limit: 1 } };
    (await answer(api.GET("/api/v1/label-events", { params }))).items.forEach(remember);
  }
  return outcome;
}

export const importHveto = ({ files, ...query }: Importing) =>
  answer(
    api.POST("/api/v1/imports/hveto", {
      params: { query },
      body: { files: [] },
      bodySerializer: multipart("files", files),
    }),
  );
