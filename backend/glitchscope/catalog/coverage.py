"""What time was analysed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.tables import Dataset, Run, Segment, Shard

Coverage = Literal["analysed", "pending", "no_data"]


@dataclass(frozen=True)
class Span:
    """GPS seconds of one detector that were analysed or, if there is a `reason`, were not."""

    ifo: str
    start: float
    end: float
    reason: str | None


def coverage(session: Session, gps: float, ifo: str | None) -> tuple[Coverage, str | None]:
    """Say whether a time was searched, in one detector or in any, and if known why not."""
    segments = select(Segment.reason, Dataset.size).join(Dataset)
    segments = segments.where(Segment.start <= gps, Segment.end > gps)
    planned = select(Shard.id).where(Shard.path.is_(None), Shard.start <= gps, Shard.end > gps)
    if ifo:
        segments, planned = segments.where(Segment.ifo == ifo), planned.where(Shard.ifo == ifo)
    found = session.execute(segments).all()
    searched = [size for reason, size in found if reason is None]
    if any(size is not None for size in searched):
        return "analysed", None
    if searched or session.scalar(planned.limit(1)):  # triggers are listed once all are in
        return "pending", None
    return "no_data", found[0].reason if found else None


def spans(session: Session, of: Run | Dataset | None) -> list[Span]:
    """Return the segments of a run, a dataset or the whole catalog, in order and joined."""
    wanted: ColumnElement[bool] = Dataset.size.is_not(None) if of is None else Dataset.id == of.id
    if isinstance(of, Run):
        wanted = in_run(Dataset.id, of)
    joined: list[Span] = []
    for row in session.execute(
        select(Segment.ifo, Segment.start, Segment.end, Segment.reason)
        .join(Dataset)
        .where(wanted)
        .order_by(Segment.ifo, Segment.start)
    ):
        span, last = Span(*row), joined[-1] if joined else None
        if (
            last
            and (last.ifo, last.reason) == (span.ifo, span.reason)
            and span.start - last.end < 1e-5
        ):
            joined[-1] = replace(last, end=max(last.end, span.end))
        else:
            joined.append(span)
    return joined


def seconds_by_reason(segments: Iterable[Span]) -> dict[str | None, float]:
    """Total the time that was analysed, under None, and the time lost to each reason."""
    seconds: dict[str | None, float] = defaultdict(float)
    for span in segments:
        seconds[span.reason] += span.end - span.start
    return dict(seconds)
