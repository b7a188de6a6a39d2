"""What is new: candidate families, and rates that have changed."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from glitchscope.api.dependencies import RunDep, SessionDep, ViewDep, ViewsDep
from glitchscope.runs.cut import EXAMPLES, Range, percentiles
from glitchscope.runs.naming import Offer, offers
from glitchscope.runs.points import UNFAMILIAR, Indices
from glitchscope.runs.rates import RateChanges, compare_periods
from glitchscope.runs.views import RunView
from glitchscope.times import parse_time, utc

router = APIRouter(prefix="/runs/{run}", tags=["what's new"])

Time = Annotated[str, Query(max_length=100, description="GPS seconds, or a date.")]


class Candidate(BaseModel):
    """Unfamiliar glitches that resemble each other. To name them, label the `members`."""

    size: int
    name: str | None = Field(description="The family that most members have been given, if any.")
    offers: list[Offer]
    unlabelled: int
    first_seen: float | None
    first_seen_utc: str | None
    last_seen: float | None
    detectors: list[str]
    novelty: float = Field(description="The median.")
    frequency: Range | None
    duration: Range | None
    snr: Range | None
    examples: list[int] = Field(description="Glitch ids, the most typical first.")
    members: list[int] = Field(description="Glitch ids, in time order.")


class News(BaseModel):
    placed: int = Field(description="How many glitches were placed after the run was learnt.")
    unfamiliar: int = Field(description="How many of those fit in no cluster.")
    strays: list[int] = Field(
        description="The most novel unlabelled ones that are in no candidate, as glitch ids."
    )
    candidates: list[Candidate] = Field(description="The largest first.")


@router.get("/news")
def get_news(views: ViewsDep, run: RunDep, view: ViewDep) -> News:
    """Gather the unfamiliar glitches that were added to a run into candidate families."""
    points = view.cut.points
    groups = views.candidates(points, run)
    placed = points.embedded & ~points.learnt
    unfamiliar = placed & (points.strangeness > UNFAMILIAR)
    strays = np.setdiff1d(
        np.flatnonzero(unfamiliar & (view.family_of == 0)), np.concatenate([[], *groups])
    )
    return News(
        placed=placed.sum(),
        unfamiliar=unfamiliar.sum(),
        strays=points.id[strays[np.argsort(-points.novelty[strays])[: 4 * EXAMPLES]]].tolist(),
        candidates=[_candidate(view, members) for members in groups],
    )


@router.get("/rate-changes")
def list_rate_changes(
    session: SessionDep,
    views: ViewsDep,
    run: RunDep,
    view: ViewDep,
    first_start: Time,
    first_end: Time,
    second_start: Time,
    second_end: Time,
    ifo: Annotated[str | None, Query(pattern=r"^[A-Z0-9]{2}$")] = None,
) -> RateChanges:
    """Rank the families by how surely their rate per analysed hour differs in two periods."""
    periods = [
        (parse_time(first_start), parse_time(first_end)),
        (parse_time(second_start), parse_time(second_end)),
    ]
    return compare_periods(view, views.totals(session, run).segments, periods, ifo)


def _candidate(view: RunView, members: Indices) -> Candidate:
    points = view.cut.points
    members = members[np.argsort(points.time[members], kind="stable")]
    times = [time for time in points.time[members].tolist() if not np.isnan(time)] or [None]
    latents = points.latent[members]
    typical = np.argsort(np.linalg.norm(latents - np.median(latents, 0), axis=1))[:EXAMPLES]
    carried = offers(view.family_of[members], view.verdicts.families)
    return Candidate(
        size=len(members),
        name=carried[0].name if carried and 2 * carried[0].glitches > len(members) else None,
        offers=carried,
        unlabelled=np.count_nonzero(view.family_of[members] == 0),
        first_seen=times[0],
        first_seen_utc=utc(times[0]),
        last_seen=times[-1],
        detectors=[
            points.detectors[code] for code in np.unique(points.detector[members]) if code >= 0
        ],
        novelty=np.median(points.novelty[members]),
        frequency=percentiles(points.frequency[members]),
        duration=percentiles(points.duration[members]),
        snr=percentiles(points.snr[members]),
        examples=points.id[members[typical]].tolist(),
        members=points.id[members].tolist(),
    )
