"""Join strain files that abut or overlap, and cut the result into stretches of work."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from glitchscope.files.errors import UnreadableError
from glitchscope.files.intervals import Intervals, intersection
from glitchscope_worker.readers.strain import StrainFile, stream
from glitchscope_worker.science.strain.series import Series

STRETCH_SECONDS = 1920  # 32 chunks of the search
CONTEXT_SECONDS = 128  # read either side, so that a glitch on the cut is seen whole from both


@dataclass(frozen=True)
class Stretch:
    """GPS times from `start` to `end`, within contiguous files that begin at `origin`."""

    files: tuple[StrainFile, ...]
    origin: float
    start: float
    end: float

    def read(self) -> tuple[Series, list[UnreadableError]]:
        """Return the strain with its context, and what was wrong with any file left as NaN."""
        rate = self.files[0].rate

        def index(time: float) -> int:
            return round((time - self.origin) * rate)

        first = max(0, index(self.start - CONTEXT_SECONDS))
        last = index(min(self.end + CONTEXT_SECONDS, max(file.end for file in self.files)))
        samples, errors = np.full(last - first, np.nan), []
        for file in self.files:
            offset = index(file.start)
            low, high = max(first, offset), min(last, index(file.end))
            target = samples[low - first : max(low, high) - first]
            missing = np.isnan(target)  # an overlapping file may fill another's gap
            try:
                if missing.any():
                    np.copyto(target, file.read(low - offset, high - offset), where=missing)
            except UnreadableError as error:
                # A fault of the file system may pass, so it stops the job and leaves no gap.
                if getattr(error.__cause__, "errno", None) or not Path(file.path).exists():
                    raise
                errors.append(error)
        return Series(self.origin + first / rate, rate, samples), errors


@dataclass
class _Span:
    """Files of one channel and rate whose samples line up, with no gap between them."""

    start: float
    end: float
    files: list[StrainFile] = field(default_factory=list)

    def takes(self, file: StrainFile) -> bool:
        samples = (file.start - self.start) * file.rate
        return file.start < self.end + 0.5 / file.rate and abs(samples - round(samples)) < 0.05


def plan_stretches(
    files: Sequence[StrainFile], within: Mapping[str, Intervals] | None = None
) -> list[Stretch]:
    """Cover each detector's time once, or only that `within` its intervals.

    Where channels or rates overlap, the highest rate wins.
    """
    stretches: list[Stretch] = []
    for ifo in sorted({file.ifo for file in files}):
        spans = _spans([file for file in files if file.ifo == ifo])
        taken: list[_Span] = []
        for span in sorted(spans, key=lambda span: (-span.files[0].rate, span.start - span.end)):
            free = np.array(list(_uncovered(span, taken))).reshape(-1, 2)
            if within is not None:
                free = intersection(free, within.get(ifo, free[:0]))
            for start, end in free.tolist():
                stretches += _cut(span, start, end)
            taken.append(span)
    return sorted(stretches, key=lambda stretch: (stretch.files[0].ifo, stretch.start))


def _spans(files: list[StrainFile]) -> Iterator[_Span]:
    files = sorted(files, key=lambda file: (stream(file.channel), file.rate, file.start, file.path))
    for _, alike in groupby(files, key=lambda file: (stream(file.channel), file.rate)):
        spans: list[_Span] = []
        for file in alike:
            if not spans or not spans[-1].takes(file):
                spans.append(_Span(file.start, file.end))
            spans[-1].files.append(file)
            spans[-1].end = max(spans[-1].end, file.end)
        yield from spans


def _uncovered(span: _Span, taken: list[_Span]) -> Iterator[tuple[float, float]]:
    start = span.start
    overlapping = [other for other in taken if other.start < span.end and other.end > span.start]
    for other in sorted(overlapping, key=lambda other: other.start):
        if other.start > start:
            yield start, other.start
        start = max(start, other.end)
    if start < span.end:
        yield start, span.end


def _cut(span: _Span, start: float, end: float) -> Iterator[Stretch]:
    starts, ends = np.array([(file.start, file.end) for file in span.files]).T
    for index in range(math.ceil((end - start) / STRETCH_SECONDS)):
        low = start + index * STRETCH_SECONDS
        high = min(low + STRETCH_SECONDS, end)
        near = np.flatnonzero((starts < high + CONTEXT_SECONDS) & (ends > low - CONTEXT_SECONDS))
        yield Stretch(tuple(span.files[n] for n in near), span.start, low, high)
