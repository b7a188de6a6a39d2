"""Each detector's glitches in time, and the time in which they were looked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.bulk import read_array
from glitchscope.catalog.coverage import spans
from glitchscope.catalog.tables import Glitch, Segment, Trigger
from glitchscope.errors import ConflictError
from glitchscope.export.scope import candidates, check_names, run_of
from glitchscope.files.intervals import Intervals, contains, intersection, union
from glitchscope.runs.records import selected_ids
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews
from glitchscope.times import LATEST_GPS, parse_time

UNKNOWN_IFO = "X1"
# The time around a glitch that counts as known when nothing else says so: hveto's widest window.
MARGIN = 2.5

_COLUMNS: dict[str, Any] = {
    "id": Trigger.glitch_id,
    "dataset": Trigger.dataset_id,
    "family": func.coalesce(Glitch.family_id, 0),
    "time": Trigger.time,
    "start": func.coalesce(Trigger.start, Trigger.time),
    "end": func.coalesce(Trigger.end, Trigger.time),
    "frequency": Trigger.frequency,
    "snr": Trigger.snr,
}
_DTYPE = np.dtype([(n, "i8" if n in ("id", "dataset", "family") else "f8") for n in _COLUMNS])
Glitches = NDArray[np.void]  # with the fields of _COLUMNS; a missing number is NaN


@dataclass(frozen=True)
class Timeline:
    ifo: str
    glitches: Glitches  # all that lie in `known`, selected or not
    chosen: Glitches
    known: Intervals
    assumed: bool  # some of `known` was inferred from the glitches' own times


def glitches_by_detector(
    session: Session, which: ColumnElement[bool]
) -> Iterator[tuple[str, Glitches]]:
    """Yield the glitches that have a time, in time order."""
    ifo = func.coalesce(Trigger.ifo, UNKNOWN_IFO)
    timed = which & Trigger.time.is_not(None)
    for name in sorted(session.scalars(select(ifo).where(timed).distinct())):
        query = select(*_COLUMNS.values()).select_from(Trigger).join(Glitch)
        query = query.where(timed, ifo == name).execution_options(yield_per=10_000)
        glitches = read_array(session, query, _DTYPE)
        yield name, glitches[np.argsort(glitches["time"], kind="stable")]


def timelines(session: Session, views: RunViews, selection: Selection) -> list[Timeline]:
    """Return a timeline for each detector in which the selection has a glitch with a time."""
    check_names(session, selection)
    ids = selected_ids(session, views, selection)
    analysed = spans(session, run_of(session, selection) if selection.run else None)
    window = union(
        [
            0 if selection.start is None else parse_time(str(selection.start)),
            LATEST_GPS if selection.end is None else parse_time(str(selection.end)),
        ]
    )
    found = []
    for ifo, glitches in glitches_by_detector(session, candidates(session, selection)):
        chosen = glitches[np.isin(glitches["id"], ids)]
        if not len(chosen):
            continue
        live = union([(s.start, s.end) for s in analysed if s.ifo == ifo and not s.reason])
        strays = glitches[~contains(live, glitches["time"])]
        known = intersection(union(np.r_[live, _assumed(session, ifo, strays)]), window)
        inside = glitches[contains(known, glitches["time"])]
        assumed = not np.array_equal(known, intersection(live, window))
        found.append(Timeline(ifo, inside, chosen, known, assumed))
    if not found:
        reason = "None of the selected glitches has a time" if len(ids) else "No glitch is selected"
        raise ConflictError(f"{reason}, so there is nothing to export.")
    return found


def _assumed(session: Session, ifo: str, strays: Glitches) -> Intervals:
    """Return known time for imported triggers that no analysed time covers.

    Without it, hveto would drop them and no flag could be active at them. A list that came with
    no livetime is taken to cover its first trigger to its last.
    """
    live = select(Segment.dataset_id).filter_by(ifo=ifo, reason=None).distinct()
    with_livetime = set(session.scalars(live))
    parts = [np.empty((0, 2))]
    for dataset in np.unique(strays["dataset"]).tolist():
        own = strays[strays["dataset"] == dataset]
        part = np.c_[own["start"], own["end"]]
        parts.append(part if dataset in with_livetime else np.array([[part.min(), part.max()]]))
    return union(np.concatenate(parts) + np.array([-MARGIN, MARGIN]))
