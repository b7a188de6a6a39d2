"""The auxiliary channel that witnessed each glitch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Trigger, Witness
from glitchscope.export.outcomes import HvetoImport, HvetoRound, SkippedFile
from glitchscope.export.timeline import glitches_by_detector
from glitchscope.files.intervals import contains, union
from glitchscope.runs.points import Points
from glitchscope.runs.views import RunView

if TYPE_CHECKING:  # it loads pandas
    from glitchscope.export.hveto_results import Round

# hveto counts both ends of a segment as vetoed, and prints them to the microsecond.
_ENDS = np.array([-1e-6, 1e-6])


class ChannelCount(BaseModel):
    channel: str
    glitches: int


class ChannelShare(ChannelCount):
    share: float = Field(description="Of all the group's glitches, from 0 to 1.")


class Witnessed(BaseModel):
    glitches: int = Field(description="The group's size in this run.")
    channels: list[ChannelShare] = Field(description="Those that saw any of it, the most first.")


class WitnessedFamily(Witnessed):
    name: str


class WitnessedCluster(Witnessed):
    id: int


class Witnesses(BaseModel):
    channels: list[ChannelCount] = Field(
        description="The most glitches first. The binary column holds places in this list."
    )
    unwitnessed: int
    families: list[WitnessedFamily] = Field(description="By label, the largest first.")
    clusters: list[WitnessedCluster] = Field(description="At the current cut, the largest first.")


def import_rounds(
    session: Session, rounds: Sequence["Round"], skipped: list[SkippedFile], overwrite: bool
) -> HvetoImport:
    """Give each glitch the winner of the earliest round that vetoes it. The caller commits."""
    detectors = dict(glitches_by_detector(session, Trigger.listed.is_(True)))
    found: dict[int, str] = {}
    summaries = []
    for each in rounds:
        before = len(found)
        if each.ifo in detectors:
            glitches = detectors[each.ifo]
            vetoed = contains(union(each.vetoes + _ENDS), glitches["time"])
            for glitch_id in glitches["id"][vetoed].tolist():
                found.setdefault(glitch_id, each.channel)
        summaries.append(
            HvetoRound(
                ifo=each.ifo,
                round=each.number,
                channel=each.channel,
                segments=len(each.vetoes),
                glitches=len(found) - before,
            )
        )
    revise(session)
    present = _channels(session)
    same = {key for key, channel in found.items() if present.get(key) == channel}
    other = (found.keys() & present.keys()) - same
    new = found.keys() - same - (set() if overwrite else other)
    if overwrite and other:
        forget = delete(Witness).where(Witness.glitch_id == bindparam("key"))
        session.connection().execute(forget, [{"key": key} for key in other])
    insert_rows(session, Witness, [{"glitch_id": key, "channel": found[key]} for key in new])
    return HvetoImport(
        rounds=summaries,
        added=len(new),
        unchanged=len(same),
        conflicting=0 if overwrite else len(other),
        skipped=skipped,
    )


def forget_all(session: Session) -> int:
    revise(session)
    count = session.scalars(select(func.count()).select_from(Witness)).one()
    session.execute(delete(Witness))
    return count


def witness_column(session: Session, points: Points) -> tuple[list[str], NDArray[np.int32]]:
    """Return the channels, the most glitches first, and each glitch's place among them or -1."""
    present = _channels(session)
    places = points.index(np.fromiter(present, np.int64))
    channels = np.array(list(present.values()), object)[places >= 0]
    names, which, counts = np.unique(channels, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    column = np.full(len(points.id), -1, np.int32)
    column[places[places >= 0]] = np.argsort(order)[which]
    return names[order].tolist(), column


def summarise(session: Session, view: RunView) -> Witnesses:
    points = view.cut.points
    names, column = witness_column(session, points)

    def shares(index: NDArray[np.int64]) -> list[ChannelShare]:
        counts = np.bincount(column[index] + 1, minlength=1)[1:]
        return [
            ChannelShare(channel=names[key], glitches=counts[key], share=counts[key] / len(index))
            for key in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        ]

    families = [
        WitnessedFamily(name=family.name, glitches=len(index), channels=shares(index))
        for key, family in view.verdicts.families.items()
        if len(index := np.flatnonzero(view.family_of == key))
    ]
    clusters = [
        WitnessedCluster(id=key, glitches=len(index), channels=shares(index))
        for key in view.names
        for index in [view.cut.members[key]]
    ]
    counts = np.bincount(column + 1, minlength=1)
    return Witnesses(
        channels=[
            ChannelCount(channel=n, glitches=c) for n, c in zip(names, counts[1:], strict=True)
        ],
        unwitnessed=counts[0],
        families=sorted(families, key=lambda family: (-family.glitches, family.name)),
        clusters=clusters,
    )


def _channels(session: Session) -> dict[int, str]:
    rows = session.connection().execute(select(Witness.glitch_id, Witness.channel))
    return dict(rows.all())
