"""Glitches as the API and the exports give them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Dataset, Family, Glitch, Trigger
from glitchscope.runs.views import RunView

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
    )
    return query.select_from(Trigger).join(Dataset).join(Glitch).outerjoin(Family)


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
