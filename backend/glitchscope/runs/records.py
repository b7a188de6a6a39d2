"""Glitches as the API and the exports give them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.state import current_run, find_run
from glitchscope.catalog.tables import Dataset, Family, Glitch, Trigger, Witness
from glitchscope.runs.selection import Filters, Selection
from glitchscope.runs.views import RunView, RunViews
from glitchscope.times import parse_time

_BATCH = 5000


@dataclass
class GlitchRecord:
    """A glitch. Times are GPS seconds, `frequency` is in Hz, and `duration` in seconds.

    `run` and the fields after it are empty for a glitch that is not in the run asked about.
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
    novelty: float | None


def select_glitches() -> Select[*tuple[Any, ...]]:
    """Begin a query for `records`. Add conditions on `Trigger` to it."""
    query: Select[*tuple[Any, ...]] = select(
        Trigger.glitch_id,
        Trigger.ifo,
        Trigger.time,
        Trigger.frequency,
        Trigger.snr,
        Trigger.q,
        Trigger.end - Trigger.start,
        Family.name,
        Trigger.reference_label,
        Trigger.source_id,
        Dataset.simulated,
        Trigger.injection,
        Trigger.no_scan,
        Witness.channel,
    )
    return (
        query.select_from(Trigger).join(Dataset).join(Glitch).outerjoin(Family).outerjoin(Witness)
    )


def selected(session: Session, views: RunViews, selection: Selection) -> Iterator[GlitchRecord]:
    """Yield the glitches of a selection in time order."""
    run = current_run(session) if selection.run is None else find_run(session, selection.run)
    view = views.view(session, run) if run else None
    query = _filtered(session, selection).order_by(Trigger.time, Trigger.glitch_id)
    ids = None if selection.ids is None else set(selection.ids)
    for record in records(session, query, view):
        if (ids is None or record.id in ids) and (
            not selection.cluster or record.cluster in selection.cluster
        ):
            yield record


def _filtered(session: Session, f: Filters) -> Select[*tuple[Any, ...]]:
    query = select_glitches().where(
        in_run(Trigger.dataset_id, find_run(session, f.run)) if f.run else Trigger.listed
    )
    for column, low, high in (
        (Trigger.snr, f.snr_min, f.snr_max),
        (Trigger.frequency, f.frequency_min, f.frequency_max),
    ):
        query = query.where(column >= low) if low is not None else query
        query = query.where(column <= high) if high is not None else query
    if f.start is not None:
        query = query.where(Trigger.time >= parse_time(str(f.start)))
    if f.end is not None:
        query = query.where(Trigger.time < parse_time(str(f.end)))
    if f.ifo:
        query = query.where(Trigger.ifo == f.ifo.upper())
    if f.family or f.unlabelled:
        query = query.where(Family.name.in_(f.family) | (Family.id.is_(None) & f.unlabelled))
    return query


def records(
    session: Session, query: Select[*tuple[Any, ...]], view: RunView | None
) -> Iterator[GlitchRecord]:
    for rows in session.connection().execute(query).partitions(_BATCH):
        ids = np.array([row[0] for row in rows])
        places = view.cut.points.index(ids).tolist() if view else [-1] * len(rows)
        for row, place in zip(rows, places, strict=True):
            learnt = _learnt(view, place) if view and place >= 0 else (None,) * 5
            yield GlitchRecord(*(*row, *learnt))


def _learnt(view: RunView, place: int) -> tuple[Any, ...]:
    novelty = float(view.cut.points.novelty[place])
    known_novelty = None if math.isnan(novelty) else novelty
    cluster = int(view.cut.cluster[place])
    if cluster < 0:
        return view.run_id, None, None, None, known_novelty
    confidence = round(float(view.cut.confidence[place]), 3)
    return view.run_id, cluster, confidence, view.names[cluster].name, known_novelty
