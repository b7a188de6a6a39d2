"""What is near some times, and how likely that is by chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from glitchscope.catalog.bulk import read_array
from glitchscope.catalog.tables import Trigger
from glitchscope.catalog.timeline import Coverage, Timeline, seconds_within
from glitchscope.errors import UserError
from glitchscope.files.intervals import contains, union
from glitchscope.runs.points import Floats, Indices
from glitchscope.runs.records import GlitchRecord, by_trigger, conditions, in_clusters
from glitchscope.runs.selection import Filters
from glitchscope.runs.views import RunView
from glitchscope.times import local, utc

RATE_SECONDS = 1800  # either side of a time
MOST_ITEMS = 200_000
_RANGES_PER_QUERY = 200
_ROW = np.dtype([("id", "i8"), ("glitch", "i8"), ("time", "f8"), ("ifo", "U2")])


@dataclass
class NearbyGlitch(GlitchRecord):
    """A glitch, with its `offset` in seconds after the time asked for."""

    offset: float | None


@dataclass
class DetectorAnswer:
    """How one detector stood at a time.

    The rate is that of the `glitches` in the `analysed_seconds` within half an hour either side.
    `chance` is the probability, at that rate, of one or more in the window by accident.
    """

    ifo: str
    local_time: str | None
    coverage: Coverage
    coverage_reason: str | None
    glitches: int
    analysed_seconds: float
    rate_per_hour: float | None
    chance: float | None


@dataclass
class Answer:
    """The glitches near a time, the nearest first.

    `gps` is the time as it was understood. A `coverage` of `pending` means that strain is known
    there but has not been searched yet; `coverage_reason` says why strain was not analysed.
    `rate_per_hour` and `chance` are those of all `detectors` together, and `chance_of_nearest` is
    the probability of a glitch as close as the nearest by accident. `total` counts all that
    match, whatever the limit.
    """

    gps: float | None
    utc: str | None
    coverage: Coverage | None
    coverage_reason: str | None
    rate_per_hour: float | None
    chance: float | None
    chance_of_nearest: float | None
    detectors: list[DetectorAnswer]
    total: int
    items: list[NearbyGlitch]


@dataclass(frozen=True)
class Question:
    times: Floats
    window: float
    filters: Filters
    limit: int
    offset: int = 0


def look_up(
    session: Session, view: RunView | None, timeline: Timeline, question: Question
) -> list[Answer]:
    times, window = question.times, question.window
    triggers, peaks, ifos = _around(session, view, question)
    low, high = (
        np.searchsorted(peaks, times - window),
        np.searchsorted(peaks, times + window, "right"),
    )
    if np.minimum(high - low, question.limit).sum() > MOST_ITEMS or (high - low).sum() > 1e8:
        raise UserError(
            f"The answer would list more than {MOST_ITEMS:,} glitches. Narrow the window."
        )
    chosen, nearest = [], np.full(len(times), np.nan)
    for index, (time, first, last) in enumerate(zip(times, low, high, strict=True)):
        distances = np.abs(peaks[first:last] - time)
        order = np.argsort(distances, kind="stable")
        nearest[index] = distances[order[0]] if len(order) else np.nan
        chosen.append(triggers[first + order[question.offset :][: question.limit]])
    found = by_trigger(session, np.concatenate(chosen).tolist(), view)

    asked = question.filters.ifo and question.filters.ifo.upper()
    detectors = [
        _Rate(ifo, timeline, peaks[ifos == ifo], question)
        for ifo in ([asked] if asked else timeline.detectors)
    ]
    rates = np.array([detector.rate for detector in detectors]).reshape(-1, len(times))
    rate = np.where(np.isnan(rates).all(0), np.nan, np.nansum(rates, 0))
    chance, of_nearest = (
        _chance(sum((d.expected(within) for d in detectors), rate * 0))
        for within in (np.full(len(times), window), nearest)
    )
    answers = []
    for index, (time, covered) in enumerate(
        zip(times.tolist(), timeline.coverage(times, asked), strict=True)
    ):
        glitches = (next(found) for _ in chosen[index])
        answers.append(
            Answer(
                *(time, utc(time), *covered),
                rate_per_hour=_number(3600 * rate[index]),
                chance=_number(chance[index]),
                chance_of_nearest=_number(of_nearest[index]),
                detectors=[detector.answer(index) for detector in detectors],
                total=int(high[index] - low[index]),
                items=[
                    NearbyGlitch(**vars(g), offset=round((g.time or 0) - time, 6)) for g in glitches
                ],
            )
        )
    return answers


class _Rate:
    """One detector's rate of glitches around each time."""

    def __init__(self, ifo: str, timeline: Timeline, peaks: Floats, question: Question) -> None:
        self._ifo, self._times = ifo, question.times
        self._analysed = timeline.analysed(ifo)
        self._coverage = timeline.coverage(self._times, ifo)
        self._period = question.filters.period()
        peaks = peaks[contains(self._analysed, peaks)]
        start, end = self._reach(np.full(len(self._times), RATE_SECONDS))
        self._glitches = np.searchsorted(peaks, end, "right") - np.searchsorted(peaks, start)
        self._seconds = seconds_within(self._analysed, start, end)
        self.rate: Floats = self._glitches / np.where(self._seconds > 0, self._seconds, np.nan)
        self._chance = _chance(self.expected(np.full(len(start), question.window)) + self.rate * 0)

    def expected(self, within: Floats) -> Floats:
        """Return how many glitches would fall by accident in the analysed part of each window."""
        return np.nan_to_num(self.rate) * seconds_within(self._analysed, *self._reach(within))

    def answer(self, index: int) -> DetectorAnswer:
        return DetectorAnswer(
            *(self._ifo, local(float(self._times[index]), self._ifo), *self._coverage[index]),
            glitches=int(self._glitches[index]),
            analysed_seconds=round(float(self._seconds[index]), 3),
            rate_per_hour=_number(3600 * self.rate[index]),
            chance=_number(self._chance[index]),
        )

    def _reach(self, seconds: Floats) -> tuple[Floats, Floats]:
        start, end = self._period
        limits = (-np.inf if start is None else start, np.inf if end is None else end)
        return np.clip(self._times - seconds, *limits), np.clip(self._times + seconds, *limits)


def _around(
    session: Session, view: RunView | None, question: Question
) -> tuple[Indices, Floats, NDArray[np.str_]]:
    """Return the trigger id, time and detector of each glitch that the answers need, in order."""
    reach = max(question.window, RATE_SECONDS)
    ranges = union(question.times[:, None] + [-reach, reach]).tolist()
    near = [Trigger.time.between(start, end) for start, end in ranges]
    query = select(Trigger.id, Trigger.glitch_id, Trigger.time, Trigger.ifo)
    query = query.where(*conditions(session, question.filters))
    parts = (near[first:][:_RANGES_PER_QUERY] for first in range(0, len(near), _RANGES_PER_QUERY))
    rows = np.concatenate([read_array(session, query.where(or_(*part)), _ROW) for part in parts])
    rows = rows[in_clusters(view, rows["glitch"], question.filters.cluster)]
    rows = rows[np.lexsort((rows["id"], rows["time"]))]
    return rows["id"], rows["time"].copy(), rows["ifo"]


def _chance(expected: Floats) -> Floats:
    return -np.expm1(-expected)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(f"{value:.4g}")
