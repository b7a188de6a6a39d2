"""A run's glitches as columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import DATASET_ORDER, Embedding, Membership, Position, Run, Trigger

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Points:
    """One entry for each glitch, in the order of the dataset. A missing number is NaN."""

    id: Indices
    leaf: Indices  # -1 for an outlier
    time: Floats
    frequency: Floats
    snr: Floats
    duration: Floats
    novelty: Floats
    position: Floats  # (glitches, 3)
    reference_label: list[str | None]

    def index(self, glitch_ids: Indices) -> Indices:
        """Return where each glitch is in the columns, or -1."""
        if not len(self.id):
            return np.full(len(glitch_ids), -1)
        found = np.searchsorted(self.id, glitch_ids, sorter=self._by_id)
        index = self._by_id[np.minimum(found, len(self.id) - 1)]
        return np.where(self.id[index] == glitch_ids, index, -1)

    @cached_property
    def _by_id(self) -> Indices:
        return np.argsort(self.id)


def load_points(session: Session, run: Run) -> Points:
    query = (
        select(
            Trigger.reference_label,
            Trigger.glitch_id,
            Membership.leaf,
            Trigger.time,
            Trigger.frequency,
            Trigger.snr,
            Trigger.end - Trigger.start,
            Embedding.novelty,
            Position.x,
            Position.y,
            Position.z,
        )
        .select_from(Trigger)
        .outerjoin(
            Embedding, (Embedding.trigger_id == Trigger.id) & (Embedding.model_id == run.model_id)
        )
        .outerjoin(Position, (Position.trigger_id == Trigger.id) & (Position.map_id == run.map_id))
        .outerjoin(
            Membership,
            (Membership.trigger_id == Trigger.id) & (Membership.clustering_id == run.clustering_id),
        )
        .where(Trigger.dataset_id == run.dataset_id)
        .order_by(*DATASET_ORDER)
    )
    rows = session.connection().execute(query).all()
    columns = np.array([row[1:] for row in rows], np.float64).reshape(-1, 10).T.copy()
    ids, leaf = np.nan_to_num(columns[:2], nan=-1).astype(np.int64)
    time, frequency, snr, duration, novelty = columns[2:7]
    references = [row[0] for row in rows]
    return Points(ids, leaf, time, frequency, snr, duration, novelty, columns[7:].T, references)
