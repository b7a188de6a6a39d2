"""Answer, for many times at once, whether they were analysed and how much around them was."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, true
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run, is_settled
from glitchscope.catalog.tables import Dataset, Run, Segment, Shard
from glitchscope.files.intervals import Intervals, contains, union

Coverage = Literal["analysed", "pending", "no_data"]
Floats = NDArray[np.float64]


def seconds_within(segments: Intervals, start: Floats, end: Floats) -> Floats:
    """Return how much of each stretch the segments cover."""
    if not len(segments):
        return np.zeros(len(start))
    elapsed = np.r_[0, np.cumsum(np.diff(segments))].repeat(2)[1:-1]
    before, by_the_end = np.interp([start, end], segments.ravel(), elapsed)
    return np.asarray(by_the_end - before)


class Timeline:
    """The segments of a run or else of the whole catalog, by detector."""

    def __init__(self, session: Session, run: Run | None) -> None:
        kinds: dict[tuple[str, Coverage, str | None], list[tuple[float, float]]] = {}
        segments = select(Segment.ifo, Segment.start, Segment.end, Segment.reason, is_settled())
        segments = segments.join(Dataset).where(in_run(Dataset.id, run) if run else true())
        for ifo, start, end, reason, settled in session.connection().execute(segments):
            state: Coverage = "no_data" if reason else "analysed" if settled else "pending"
            kinds.setdefault((ifo, state, reason), []).append((start, end))
        for shard in () if run else session.scalars(select(Shard).filter_by(path=None)):
            if shard.ifo and shard.start is not None and shard.end is not None:
                kinds.setdefault((shard.ifo, "pending", None), []).append((shard.start, shard.end))
        self._kinds = {key: union(pairs) for key, pairs in kinds.items()}
        self.detectors = sorted({ifo for ifo, _, _ in kinds})

    def analysed(self, ifo: str) -> Intervals:
        return self._kinds.get((ifo, "analysed", None), union([]))

    def coverage(self, times: Floats, ifo: str | None) -> list[tuple[Coverage, str | None]]:
        """Say whether each time was searched, in one detector or in any, and if known why not."""
        answers: list[tuple[Coverage, str | None]] = [("no_data", None)] * len(times)
        for wanted in ("no_data", "pending", "analysed"):
            for (detector, state, reason), intervals in self._kinds.items():
                if state == wanted and ifo in (None, detector):
                    for index in np.flatnonzero(contains(intervals, times)).tolist():
                        answers[index] = (state, reason)
        return answers
