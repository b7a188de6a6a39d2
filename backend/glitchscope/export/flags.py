"""Segments around a selection of glitches, and what they would cost and catch as a veto."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Family
from glitchscope.export.names import describe, tag
from glitchscope.export.options import Padding
from glitchscope.export.outcomes import NOTICE, FamilyEfficiency, FlagSummary
from glitchscope.export.timeline import Timeline, timelines
from glitchscope.files.intervals import Intervals, contains, intersection, seconds, union
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews

MICRO = 1_000_000


@dataclass(frozen=True)
class Flag:
    name: str
    description: str
    known: Intervals
    active: Intervals


def make_flags(
    session: Session, views: RunViews, selection: Selection, padding: Padding
) -> list[tuple[Flag, FlagSummary]]:
    """Return a flag for each detector that the selection has glitches in."""
    names = {family.id: family.name for family in session.scalars(select(Family))}
    rounding = ", rounded outward to whole seconds" * padding.whole_seconds
    description = (
        f"{NOTICE} From {padding.before:g} s before to {padding.after:g} s after the "
        f"{padding.around} of each glitch{rounding}. Selection: {describe(selection)}"
    )
    flags = []
    for line in timelines(session, views, selection):
        name = f"{line.ifo}:GLITCHSCOPE-{tag(selection)}_INFORMATIONAL:1"
        flag = Flag(name, description, line.known, _active(line, padding))
        flags.append((flag, _summarise(flag, line, names)))
    return flags


def _active(line: Timeline, padding: Padding) -> Intervals:
    start = end = peak = line.chosen["time"]
    if padding.around == "extent":
        start, end = np.minimum(peak, line.chosen["start"]), np.maximum(peak, line.chosen["end"])
    # With no padding, the peak must still be inside once the ends are rounded.
    start = np.minimum(start - padding.before, peak - 2 / MICRO)
    end = np.maximum(end + padding.after, peak + 2 / MICRO)
    if padding.whole_seconds:
        start, end = np.floor(start), np.ceil(end)
    return intersection(union(np.c_[start, end].round(6)), line.known)


def _summarise(flag: Flag, line: Timeline, names: dict[int, str]) -> FlagSummary:
    inside = contains(flag.active, line.glitches["time"])
    sizes = np.bincount(line.glitches["family"])
    hits = np.bincount(line.glitches["family"][inside])
    families = [
        FamilyEfficiency(
            name=names.get(key),
            glitches=sizes[key],
            flagged=hits[key],
            efficiency=hits[key] / sizes[key],
        )
        for key in np.argsort(-hits, kind="stable")[: np.count_nonzero(hits)].tolist()
    ]
    dead_time = seconds(flag.active) / (seconds(flag.known) or 1)
    efficiency = inside.sum() / max(len(inside), 1)
    return FlagSummary(
        ifo=line.ifo,
        name=flag.name,
        segments=len(flag.active),
        known_seconds=round(seconds(flag.known), 3),
        known_assumed=line.assumed,
        active_seconds=round(seconds(flag.active), 3),
        dead_time=dead_time,
        selected=len(line.chosen),
        glitches=len(inside),
        flagged=inside.sum(),
        efficiency=efficiency,
        efficiency_over_dead_time=efficiency / (dead_time or 1),
        families=families,
    )
