/** Files for other tools. */

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schemas } from "./client";
import type { operations } from "./schema";

export type Selection = Schemas["Selection"];
type Query<Name extends keyof operations> = NonNullable<operations[Name]["parameters"]["query"]>;
export type TableOptions = Query<"export_table">;
export type SegmentOptions = Query<"export_segments">;
export type ReportOptions = Query<"export_report">;

export type Wanted =
  | { kind: "table"; query: TableOptions }
  | { kind: "segments"; query: SegmentOptions }
  | { kind: "report"; query: ReportOptions }
  | { kind: "hveto" };

function request(wanted: Wanted, body: Selection) {
  const init = { body, parseAs: "blob" } as const;
  switch (wanted.kind) {
    case "table":
      return api.POST("/api/v1/exports/table", { ...init, params: { query: wanted.query } });
    case "segments":
      return api.POST("/api/v1/exports/segments", { ...init, params: { query: wanted.query } });
    case "report":
      return api.POST("/api/v1/exports/report", { ...init, params: { query: wanted.query } });
    case "hveto":
      return api.POST("/api/v1/exports/hveto", init);
  }
}

/** Save a file under the name that the server gave it. */
export function useDownload(selection: Selection) {
  return useMutation({
    mutationFn: async (wanted: Wanted) => {
      const sent = request(wanted, selection);
      const file = await answer<Blob>(sent);
      const disposition = (await sent).response.headers.get("Content-Disposition") ?? "";
      const link = document.createElement("a");
      link.download = /filename="(.+)"/.exec(disposition)?.[1] ?? wanted.kind;
      link.href = URL.createObjectURL(file);
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      return { name: link.download, bytes: file.size };
    },
  });
}

export function useSegmentPreview(body: Selection, query: SegmentOptions) {
  return useQuery({
    queryKey: ["live", "segment-preview", body, query],
    queryFn: () =>
      answer(api.POST("/api/v1/exports/segments/preview", { body, params: { query } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
