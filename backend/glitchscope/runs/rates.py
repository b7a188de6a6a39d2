"""Which families' rates differ between two periods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glitchscope.catalog.coverage import Span
from glitchscope.catalog.timeline import seconds_within
from glitchscope.errors import UserError
from glitchscope.files.intervals import contains, union
from glitchscope.runs.points import Indices
from glitchscope.runs.views import RunView

SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class RateChange:
    """A family, with the glitches suggested for it, or what is left of a cluster.

    With neither `family` nor `cluster`, it is the glitches that fit nowhere. Pairs are of the first
    and the second period. `p_value` is corrected for the number of rows, and `significant` means
    that it is below 0.01. `ratio` is empty if the first period has none.
    """

    family: str | None
    cluster: int | None
    colour: int | None
    glitches: tuple[int, int]
    rate_per_hour: tuple[float, float]
    ratio: float | None
    p_value: float
    significant: bool


@dataclass(frozen=True)
class RateChanges:
    """The most significant change comes first."""

    periods: list[tuple[float, float]]
    analysed_seconds: list[float]
    items: list[RateChange]


def compare_periods(
    view: RunView, segments: Sequence[Span], periods: list[tuple[float, float]], ifo: str | None
) -> RateChanges:
    """Test each count against a binomial split in the proportion of the analysed times.

    Each detector has its own proportion, or one that was down would make the others look busy.
    """
    from scipy.stats import binomtest  # takes longer to load than the whole server

    (start, end), (other_start, other_end) = periods
    if end <= start or other_end <= other_start:
        raise UserError("Each period must end after it begins.")
    if start < other_end and other_start < end:
        raise UserError("The two periods overlap. Choose one that ends before the other begins.")
    points = view.cut.points
    seconds, live = np.zeros((len(points.detectors), 2)), np.zeros(len(points.id), bool)
    for code, detector in enumerate(points.detectors):
        if ifo in (None, detector):
            analysed = union(
                [(s.start, s.end) for s in segments if s.ifo == detector and not s.reason]
            )
            seconds[code] = seconds_within(analysed, *np.array(periods).T)
            if seconds[code].all():
                live |= (points.detector == code) & contains(analysed, points.time)
    both = np.asarray(seconds.all(1))
    if not both.any():
        which = "the second period" if seconds[:, 0].any() else "the first period"
        lacking = "no detector in both periods" if seconds.any(0).all() else f"nothing in {which}"
        raise UserError(f"Run {view.run_id} analysed {lacking}.")
    seconds = seconds[both]

    family = np.where(view.family_of > 0, view.family_of, view.proposals.family)
    group: Indices = np.where(family > 0, family, -np.maximum(view.cut.cluster, 0))
    inside = [live & (points.time >= low) & (points.time < high) for low, high in periods]
    keys = np.unique(group[inside[0] | inside[1]]).tolist()
    items = []
    for key in keys:
        members = [points.detector[mask & (group == key)] for mask in inside]
        counts = np.stack([np.bincount(codes, minlength=len(both))[both] for codes in members], 1)
        first, second = counts.sum(0).tolist()
        rates = tuple((3600 * counts / seconds).sum(0).tolist())
        expected = counts.sum(1) @ (seconds[:, 1] / seconds.sum(1))
        test = binomtest(second, first + second, expected / (first + second))
        p_value = min(1.0, float(test.pvalue) * len(keys))
        naming = view.verdicts.families.get(key) or view.names.get(-key)
        items.append(
            RateChange(
                family=naming.name if naming and key > 0 else None,
                cluster=-key if key < 0 else None,
                colour=naming.colour if naming else None,
                glitches=(first, second),
                rate_per_hour=rates,
                ratio=rates[1] / rates[0] if first else None,
                p_value=p_value,
                significant=p_value < SIGNIFICANCE,
            )
        )
    items.sort(key=lambda item: (item.p_value, -abs(item.rate_per_hour[1] - item.rate_per_hour[0])))
    return RateChanges(periods, seconds.sum(0).tolist(), items)
