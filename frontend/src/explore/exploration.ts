/** The one selection that every view of Explore draws, and what it is made from. */

import {
  createContext,
  use,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
} from "react";
import type { Run } from "../api/client";
import type { Cut } from "../api/clusters";
import { useMeasure, type Points } from "../api/columns";
import { lookAt } from "../api/edits";
import { groupByCluster, groupByFamily } from "../clusters/groups";
import { describe } from "../selection/describe";
import { select } from "../selection/filter";
import { following } from "../selection/following";
import { lassoed } from "../selection/lasso";
import { falling, inOrder, rising } from "../selection/order";
import { hasAny, rowOf, type Table } from "../selection/table";
import { unpackIds } from "../state/ids";
import { currentPlace, go, usePlace } from "../state/navigation";
import { FILTERS, type Filters, type Place } from "../state/place";
import { count, glitches } from "../ui/format";

export type Exploration = ReturnType<typeof useNewExploration>;
export const ExplorationContext = createContext<Exploration | undefined>(undefined);
export const useExploration = () => use(ExplorationContext)!;

export function useNewExploration(run: Run, points: Points, cut: Cut) {
  const place = usePlace();
  const { items, membership, family } = cut;
  const size = Math.min(points.id.length, membership.length, family.length);
  const table = useMemo(
    (): Table => ({ ...points, size, cluster: membership, family }),
    [points, size, membership, family],
  );
  const clusters = useMemo(
    () => groupByCluster(items, membership, size),
    [items, membership, size],
  );
  const families = useMemo(
    () => groupByFamily(cut.families, family, size),
    [cut.families, family, size],
  );

  const asText = JSON.stringify(place, FILTERS);
  const filters = useMemo(() => JSON.parse(asText) as Filters, [asText]);
  const { lasso, ids } = place;
  const outlined = useMemo(
    () => lasso && lassoed(lasso, points.position, size),
    [lasso, points, size],
  );
  const listed = useMemo(() => (ids ? maskOf(table, ids) : undefined), [ids, table]);
  const selection = useMemo(
    () =>
      select(
        table,
        cut.families,
        filters,
        [outlined, listed].filter((mask) => !!mask),
      ),
    [table, cut.families, filters, outlined, listed],
  );

  const sorts = sortsOf(run, table);
  const sort = sorts.find((name) => name === place.sort) ?? sorts.at(0);
  const learnt = sort === "typicality" || sort === "novelty";
  const measure = useMeasure(run, learnt ? sort : "typicality", learnt);
  const by = learnt ? measure.data : sort && table[sort];
  const order = useMemo(
    () => (by ? inOrder(selection, sort === "time" ? rising(by) : falling(by)) : selection.rows),
    [selection, sort, by],
  );

  const look = useEffectEvent(() => lookAt(cut.revision));
  useEffect(() => look(), [filters, lasso, ids, place.picks, place.glitch]);
  useFollowing(cut);

  const conditions = describe(place, clusters, families);
  const chosen = conditions.length ? `${count(selection.rows.length)} of ` : "";
  const source = [`Glitchscope run ${run.id}`, ...run.detectors, chosen + glitches(size)];
  const about = [source.join(" · "), conditions.map(({ text }) => text).join(" · ")];
  return {
    ...{ run, cut, table, clusters, families, filters, selection, conditions, sorts, sort },
    /** The selected rows as the sheet has them. */
    order,
    /** The query that the order is waiting for, if any. */
    sorting: learnt && !by ? measure : undefined,
    /** What a figure says of where it is from. */
    provenance: { about, simulated: run.simulated },
  };
}

function sortsOf(run: Run, table: Table): Place["sort"][] {
  const known = {
    typicality: run.has_map,
    snr: hasAny(table.snr),
    time: hasAny(table.time),
    novelty: run.has_map,
  };
  return (Object.keys(known) as Place["sort"][]).filter((name) => known[name]);
}

function maskOf(table: Table, ids: string): Uint8Array {
  const mask = new Uint8Array(table.size);
  for (const id of unpackIds(ids) ?? []) mask[rowOf(table, id) ?? -1] = 1;
  return mask;
}

function useFollowing(cut: Cut) {
  const before = useRef(cut);
  useLayoutEffect(() => {
    const change = following(currentPlace(), before.current, cut);
    before.current = cut;
    if (change) go(change);
  }, [cut]);
}
