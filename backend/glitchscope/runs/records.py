"""Glitches as the API and the exports give them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Select, bindparam, exists, func, select
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.bulk import read_array
from glitchscope.catalog.contents import in_run
from glitchscope.catalog.state import current_run, find_run
from glitchscope.catalog.tables import Dataset, Family, Glitch, Trigger, Witness
from glitchscope.runs.points import Floats, Indices, Mask
from glitchscope.runs.selection import Filters, Selection
from glitchscope.runs.views import RunView, RunViews

Query = Select[*tuple[Any, ...]]
Values = tuple[Any, ...]  # of a `GlitchRecord`, in the order of its fields

_BATCH = 5000
_MATCH = np.dtype([("trigger", "i8"), ("glitch", "i8"), ("time", "f8")])


@dataclass
class GlitchRecord:
    """A glitch. Times are GPS seconds, `frequency` is in Hz, and `duration` in seconds.

    `injection` marks one during a hardware injection, `no_scan` says why it has no scan, and
    `witness` is the auxiliary channel with which hveto vetoed it. `run` and the fields after it
    are empty for a glitch that is not in the run asked about.
    """

    id: int
    ifo: str | None
    time: float | None
    frequency: float | None
    snr: float | None
    q: float | None
    duration: float | None
    label: str | None
    reference_label: str | None
    source_id: str | None
    simulated: bool
    injection: bool
    no_scan: str | None
    witness: str | None
    run: int | None
    cluster: int | None
    confidence: float | None
    suggested_label: str | None
    suggestion_confidence: float | None
    novelty: float | None


def view_of(session: Session, views: RunViews, run_id: int | None) -> RunView | None:
    """Return the view of a run, or else of the current one if there is one."""
    run = current_run(session) if run_id is None else find_run(session, run_id)
    return views.view(session, run) if run else None


def selected_rows(
    session: Session, views: RunViews, selection: Selection
) -> Iterator[list[Values]]:
    """Yield the glitches of a selection in time order, in batches."""
    view = view_of(session, views, selection.run)
    if selection.ids is not None or selection.cluster:
        ids = _matches(session, view, selection, selection.ids)["trigger"].tolist()
        yield from _rows_by_trigger(session, ids, view)
        return
    query = _in_order(_select_glitches().where(*conditions(session, selection)))
    for rows in (
        session.connection().execute(query.execution_options(yield_per=_BATCH)).partitions()
    ):
        yield _complete(rows, view)


def selected_ids(session: Session, views: RunViews, selection: Selection) -> Indices:
    """Return the ids of a selection's glitches."""
    view = view_of(session, views, selection.run) if selection.cluster else None
    return _matches(session, view, selection, selection.ids)["glitch"]


def page(
    session: Session, view: RunView | None, filters: Filters, offset: int, limit: int
) -> tuple[int, list[GlitchRecord]]:
    """Return how many glitches pass the filters, and some of them in time order."""
    if filters.cluster:
        found = _matches(session, view, filters, None)["trigger"]
        return len(found), list(by_trigger(session, found[offset:][:limit].tolist(), view))
    where = conditions(session, filters)
    total = session.scalars(select(func.count()).select_from(Trigger).where(*where)).one()
    ids = list(
        session.scalars(_in_order(select(Trigger.id).where(*where)).offset(offset).limit(limit))
    )
    return total, list(by_trigger(session, ids, view))


def conditions(session: Session, filters: Filters) -> list[ColumnElement[bool]]:
    """Return the filters as conditions on `Trigger`, but for `cluster`: see `in_clusters`."""
    where: list[ColumnElement[bool]] = [Trigger.listed.is_(True)]
    if filters.run:
        # The sums keep SQLite off the index of datasets, which it would prefer to that of times.
        run, later = find_run(session, filters.run), aliased(Trigger)
        redrawn = exists().where(
            later.glitch_id == Trigger.glitch_id,
            later.id > Trigger.id,
            in_run(later.dataset_id + 0, run),
        )
        where = [in_run(Trigger.dataset_id + 0, run), Trigger.no_scan.is_(None) | ~redrawn]
    where += filters.measured()
    if filters.family or filters.unlabelled:
        names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in filters.family]
        named = Glitch.family_id.in_(
            select(Family.id).where(Family.name.in_(names)).correlate(None)
        )
        wanted = named | Glitch.family_id.is_(None) if filters.unlabelled else named
        where.append(
            select(Glitch.id)
            .where(Glitch.id == Trigger.glitch_id, wanted)
            .correlate(Trigger)
            .exists()
        )
    return where


def in_clusters(view: RunView | None, glitch_ids: Indices, clusters: Sequence[int]) -> Mask:
    if not clusters or view is None or not view.cut.clusters:
        return np.full(len(glitch_ids), not clusters)
    places = view.cut.points.index(glitch_ids)
    return (places >= 0) & np.isin(view.cut.cluster[places], clusters)


def _in_order(query: Query) -> Query:
    return query.order_by(Trigger.time.nulls_last(), Trigger.id)


def by_trigger(
    session: Session, trigger_ids: Sequence[int], view: RunView | None
) -> Iterator[GlitchRecord]:
    """Yield the glitches that these triggers measured, in the same order."""
    return starmap(GlitchRecord, chain.from_iterable(_rows_by_trigger(session, trigger_ids, view)))


def _rows_by_trigger(
    session: Session, trigger_ids: Sequence[int], view: RunView | None
) -> Iterator[list[Values]]:
    query = _select_glitches().add_columns(Trigger.id).where(Trigger.id.in_(bindparam("ids")))
    for first in range(0, len(trigger_ids), _BATCH):
        part = trigger_ids[first : first + _BATCH]
        found = session.connection().execute(query, {"ids": [*set(part)]}).all()
        rows = {row[-1]: row[:-1] for row in found}
        yield _complete([rows[key] for key in part], view)


def _select_glitches() -> Query:
    query: Query = select(
        *(Trigger.glitch_id, Trigger.ifo, Trigger.time, Trigger.frequency, Trigger.snr, Trigger.q),
        *(Trigger.end - Trigger.start, Family.name, Trigger.reference_label, Trigger.source_id),
        *(Dataset.simulated, Trigger.injection, Trigger.no_scan, Witness.channel),
    )
    query = query.select_from(Trigger).join(Dataset).join(Glitch)
    return query.outerjoin(Family).outerjoin(Witness)


def _matches(
    session: Session, view: RunView | None, filters: Filters, only: Sequence[int] | None
) -> NDArray[np.void]:
    """Return, in time order, the `trigger` and `glitch` of those that pass and are of `only`."""
    query = select(Trigger.id, Trigger.glitch_id, Trigger.time)
    query = query.where(*conditions(session, filters))
    if only is None and not filters.cluster:
        rows = read_array(session, query, _MATCH)
    else:
        known = view.cut.points.id if view else np.empty(0, np.int64)
        glitches = np.sort(known if only is None else np.array([*set(only)], np.int64))
        glitches = glitches[in_clusters(view, glitches, filters.cluster)]
        query = query.where(Trigger.glitch_id.in_(bindparam("ids")))
        parts = np.array_split(glitches, 1 + len(glitches) // _BATCH)
        rows = np.concatenate(
            [read_array(session, query, _MATCH, {"ids": p.tolist()}) for p in parts]
        )
    return rows[np.lexsort((rows["trigger"], rows["time"]))]


def _complete(rows: Sequence[Sequence[Any]], view: RunView | None) -> list[Values]:
    """Add what a run has learnt to the rows of `_select_glitches`."""
    learnt: list[Values] = [(None,) * 6] * len(rows)
    if view:
        places = view.cut.points.index(np.array([row[0] for row in rows], np.int64))
        inside = np.flatnonzero(places >= 0)
        for row, values in zip(inside.tolist(), _learnt(view, places[inside]), strict=True):
            learnt[row] = values
    return [tuple(row) + more for row, more in zip(rows, learnt, strict=True)]


def _learnt(view: RunView, places: Indices) -> Iterator[Values]:
    cut, suggested = view.cut, view.suggester.suggest(places)
    names = {key: family.name for key, family in view.verdicts.families.items()}
    return zip(
        [view.run_id] * len(places),
        [None if key < 0 else key for key in cut.cluster[places].tolist()],
        _known(cut.confidence[places].round(3)),
        map(names.get, suggested.family.tolist()),
        _known(suggested.confidence),
        _known(cut.points.novelty[places].round(4)),
        strict=True,
    )


def _known(values: Floats) -> list[float | None]:
    known: list[float | None] = np.where(np.isnan(values), np.array(None), values).tolist()
    return known
