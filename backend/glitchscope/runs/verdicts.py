"""What people have said of glitches, in memory, kept up to date from the history."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from glitchscope.catalog import families
from glitchscope.catalog.bulk import read_array
from glitchscope.catalog.history import undone_events
from glitchscope.catalog.tables import Glitch, LabelChange, LabelEvent, Rejection
from glitchscope.runs.points import Indices


@dataclass(frozen=True)
class Naming:
    name: str | None
    colour: int


@dataclass(frozen=True)
class Verdicts:
    """The catalog's labels once event `last` had happened."""

    last: int
    by_glitch: Indices  # at each glitch id, its family's id or 0; the last entry is always 0
    families: dict[int, Naming]  # those in use
    rejections: Indices  # (rows, 2): a glitch id, and the id of a family that it is not of

    def family_of(self, glitch_ids: Indices) -> Indices:
        return self.by_glitch[np.minimum(glitch_ids, len(self.by_glitch) - 1)]


def last_event(session: Session) -> int:
    return session.scalar(select(func.max(LabelEvent.id))) or 0


def read_verdicts(session: Session, earlier: Verdicts | None, last: int) -> Verdicts:
    """Return the labels as of event `last`, reading only what has changed since `earlier`."""
    if earlier and earlier.last >= last:
        return earlier
    # A change made while this reads is read again next time, which does no harm.
    labelled = select(Glitch.id, func.coalesce(Glitch.family_id, 0))
    if earlier:
        changed = select(LabelChange.glitch_id).where(LabelChange.event_id > earlier.last)
        rows = _integers(session, labelled.where(Glitch.id.in_(changed)))
    else:
        rows = _integers(session, labelled.where(Glitch.family_id.is_not(None)))
    known = earlier.by_glitch if earlier else np.zeros(1, np.int64)
    by_glitch = np.pad(known, (0, max(0, rows[:, 0].max(initial=0) + 2 - len(known))))
    by_glitch[rows[:, 0]] = rows[:, 1]
    names = {family.id: Naming(family.name, family.colour) for family in families.in_use(session)}
    return Verdicts(last, by_glitch, names, _rejections(session))


def _rejections(session: Session) -> Indices:
    rows = _integers(session, select(Rejection.glitch_id, Rejection.family_id, Rejection.event_id))
    return rows[~np.isin(rows[:, 2], list(undone_events(session))), :2]


def _integers(session: Session, query: Select[*tuple[Any, ...]]) -> Indices:
    return read_array(session, query, (np.int64, (len(query.selected_columns),)))
