"""What time was analysed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run, is_settled
from glitchscope.catalog.tables import Dataset, Run, Segment
from glitchscope.files.intervals import Intervals, difference, union


@dataclass(frozen=True)
class Span:
    """GPS seconds of one detector that were analysed or, if there is a `reason`, were not."""

    ifo: str
    start: float
    end: float
    reason: str | None


def spans(session: Session, of: Run | Dataset | None) -> list[Span]:
    """Return the segments of a run, a dataset or the whole catalog, in order and joined."""
    wanted: ColumnElement[bool] = is_settled() if of is None else Dataset.id == of.id
    if isinstance(of, Run):
        wanted = in_run(Dataset.id, of)
    kinds: dict[tuple[str, str | None], list[tuple[float, float]]] = defaultdict(list)
    query = select(Segment.ifo, Segment.reason, Segment.start, Segment.end).join(Dataset)
    for ifo, reason, start, end in session.connection().execute(query.where(wanted)):
        kinds[ifo, reason].append((start, end))
    found = []
    told: dict[str, Intervals] = defaultdict(lambda: union([]))
    # Analysed time comes first: an update analyses what was the edge of the data before it.
    for ifo, reason in sorted(kinds, key=lambda kind: kind[1] or ""):
        segments = difference(union(kinds[ifo, reason]), told[ifo])
        told[ifo] = union(np.r_[told[ifo], segments])
        found += [Span(ifo, start, end, reason) for start, end in segments.tolist()]
    return sorted(found, key=lambda span: (span.ifo, span.start))


def seconds_by_reason(segments: Iterable[Span]) -> dict[str | None, float]:
    """Total the time that was analysed, under None, and the time lost to each reason."""
    seconds: dict[str | None, float] = defaultdict(float)
    for span in segments:
        seconds[span.reason] += span.end - span.start
    return dict(seconds)
