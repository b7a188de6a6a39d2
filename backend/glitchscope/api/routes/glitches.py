"""Glitches, by time or by id."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from glitchscope.api.dependencies import LARGEST_ID, Id, RunId, SessionDep, ViewsDep
from glitchscope.api.identity import needs
from glitchscope.catalog.contents import find_trigger
from glitchscope.catalog.sources import sources_at
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Dataset, Shard
from glitchscope.errors import ConflictError, UserError
from glitchscope.runs.latent import look_alikes
from glitchscope.runs.lookup import Answer, NearbyGlitch, Question, look_up
from glitchscope.runs.records import GlitchRecord, by_trigger, page, view_of
from glitchscope.runs.selection import Filters, Time
from glitchscope.times import local, parse_time, utc

router = APIRouter(prefix="/glitches", tags=["glitches"])

MOST_TIMES = 10_000


class Nearby(Filters):
    window: float = Field(1, ge=0, le=1e9, description="Seconds either side of the time.")
    limit: int = Field(10_000, ge=1, le=100_000, description="The most glitches to list.")


class Lookup(Nearby):
    gps: str | None = Field(
        None, max_length=100, description="GPS seconds, or a date (UTC by default)."
    )
    offset: int = Field(0, ge=0, le=LARGEST_ID, description="How many glitches to pass over.")


class Batch(Nearby):
    model_config = ConfigDict(extra="forbid")

    times: list[Time] = Field(min_length=1, max_length=MOST_TIMES)


class Answers(BaseModel):
    items: list[Answer] = Field(description="One for each time, in the same order.")


class GlitchDetail(BaseModel):
    glitch: GlitchRecord
    utc: str | None
    local_time: str | None = Field(description="At its detector.")
    scan_q: float | None = Field(description="The Q of the plane that the scans show.")
    frequency_axis: tuple[float, float] = Field(
        description="The ends of the scans' log axis, in Hz."
    )
    blank_above: float = Field(description="The sample rate allows nothing above this, in Hz.")
    has_strain: bool = Field(description="Whether `/scans` can draw it again, with its series.")


class LookAlike(BaseModel):
    glitch: GlitchRecord
    distance: float = Field(description="In latent space.")


class LookAlikes(BaseModel):
    items: list[LookAlike] = Field(description="The most alike first.")


@router.get("")
def list_glitches(
    session: SessionDep, views: ViewsDep, query: Annotated[Lookup, Query()]
) -> Answer:
    """List the glitches that peak near `gps`, the nearest first, or else all in time order."""
    times = None if query.gps is None else np.array([parse_time(query.gps)])
    view = view_of(session, views, query.run)
    if times is not None:
        question = Question(times, query.window, query, query.limit, query.offset)
        return look_up(session, view, views.timeline(session, query.run), question)[0]
    total, glitches = page(session, view, query, query.offset, query.limit)
    items = [NearbyGlitch(**vars(glitch), offset=None) for glitch in glitches]
    return Answer(None, None, None, None, None, None, None, [], total, items)


@router.post("/lookup", **needs("viewer"))
def look_up_times(session: SessionDep, views: ViewsDep, body: Batch) -> Answers:
    """Look up as many as 10,000 times at once."""
    times = np.empty(len(body.times))
    for index, time in enumerate(body.times):
        try:
            times[index] = parse_time(str(time))
        except UserError as error:
            raise UserError(f"Time {index + 1} of {len(times)}: {error}") from error
    question = Question(times, body.window, body, body.limit)
    view = view_of(session, views, body.run)
    return Answers(items=look_up(session, view, views.timeline(session, body.run), question))


@router.get("/{glitch_id}")
def get_glitch(
    session: SessionDep, views: ViewsDep, glitch_id: Id, run: RunId = None
) -> GlitchDetail:
    trigger = find_trigger(session, glitch_id, None if run is None else find_run(session, run))
    (record,) = by_trigger(session, [trigger.id], view_of(session, views, run))
    dataset = session.get_one(Dataset, trigger.dataset_id)
    timed = trigger.time is not None and trigger.ifo is not None
    return GlitchDetail(
        glitch=record,
        utc=utc(trigger.time),
        local_time=local(trigger.time, trigger.ifo),
        scan_q=trigger.scan_q,
        frequency_axis=(dataset.f_min, dataset.f_max),
        blank_above=session.get_one(Shard, trigger.shard_id).f_max,
        has_strain=timed and bool(sources_at(session, trigger.time or 0, trigger.ifo)),
    )


@router.get("/{glitch_id}/similar")
def list_look_alikes(
    session: SessionDep,
    views: ViewsDep,
    glitch_id: Id,
    run: RunId = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 24,
) -> LookAlikes:
    """List the glitches of a run that are most like one."""
    find_trigger(session, glitch_id, None)
    view = views.view(session, find_run(session, run))
    points = view.cut.points
    (place,) = points.index(np.array([glitch_id]))
    if place < 0 or not points.embedded[place]:
        raise ConflictError(f"Run {view.run_id} has no latent of glitch {glitch_id} to compare.")
    places, distances = look_alikes(points, place, limit)
    glitches = by_trigger(session, points.trigger[places].tolist(), view)
    pairs = zip(glitches, distances.tolist(), strict=True)
    return LookAlikes(items=[LookAlike(glitch=glitch, distance=far) for glitch, far in pairs])
