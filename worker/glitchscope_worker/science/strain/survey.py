"""Find the glitches in strain that may have gaps, and account for every second of it."""

from dataclasses import dataclass

import torch

from glitchscope_worker.science.strain.grouping import group
from glitchscope_worker.science.strain.search import Search, Triggers, find_triggers
from glitchscope_worker.science.strain.series import (
    EDGE_REASON,
    EDGE_SECONDS,
    SHORT_REASON,
    SHORTEST_SECONDS,
    Series,
    split_valid,
)

# Searched beyond the times asked for, so that both sides of a cut agree on a glitch across it.
MARGIN_SECONDS = 30


@dataclass(frozen=True)
class Interval:
    """GPS times that were analysed or, if there is a `reason`, were not."""

    start: float
    end: float
    reason: str | None


def survey(
    series: Series, start: float, end: float, origin: float, search: Search, device: torch.device
) -> tuple[list[Interval], list[tuple[Series, Triggers]]]:
    """Return what became of the GPS times from `start` to `end`, and the triggers among them.

    Triggers come with the gap-free strain that they are in, ready for `draw_scans`.
    """
    intervals, found = [], []
    for part, reason in split_valid(series):
        if reason or part.duration < SHORTEST_SECONDS:
            intervals.append(Interval(part.start, part.end, reason or SHORT_REASON))
            continue
        low, high = part.start + EDGE_SECONDS, part.end - EDGE_SECONDS
        intervals += [
            Interval(part.start, low, EDGE_REASON),
            Interval(low, high, None),
            Interval(high, part.end, EDGE_REASON),
        ]
        if low < end and high > start:
            low, high = max(low, start - MARGIN_SECONDS), min(high, end + MARGIN_SECONDS)
            triggers = find_triggers(part, low, high, origin, search, device)
            if search.group_fragments:
                triggers = group(triggers)
            found.append((part, triggers[(triggers["time"] >= start) & (triggers["time"] < end)]))
    clipped = (Interval(max(i.start, start), min(i.end, end), i.reason) for i in intervals)
    return [interval for interval in clipped if interval.end - interval.start > 1e-6], found
