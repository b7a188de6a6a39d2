"""Glitches, by time or by id, and their scans."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import UnaryExpression, func, select
from sqlalchemy.orm import Session

from glitchscope.api.dependencies import LARGEST_ID, CatalogDep, Id, SessionDep, ViewsDep
from glitchscope.api.responses import PNG, documented, viridis_png
from glitchscope.catalog.coverage import Coverage, coverage
from glitchscope.catalog.state import current_run, find_run
from glitchscope.catalog.tables import Dataset, Shard, Trigger
from glitchscope.errors import NotFoundError, UserError
from glitchscope.runs.records import GlitchRecord, records, select_glitches
from glitchscope.scanformat import COLOUR_LIMIT, DURATIONS, IMAGES_FILE, colour_levels
from glitchscope.times import parse_time, utc

router = APIRouter(prefix="/glitches", tags=["glitches"])

RunId = Annotated[
    int | None,
    Query(ge=1, le=LARGEST_ID, description="The run to ask; by default the current one."),
]


class Glitches(BaseModel):
    gps: float | None = Field(description="The time asked for, as it was understood.")
    utc: str | None
    coverage: Coverage | None = Field(
        description="`pending` means that strain is known there but has not been searched yet."
    )
    coverage_reason: str | None = Field(description="Why strain at that time was not analysed.")
    total: int = Field(description="How many glitches match, whatever `limit` is.")
    items: list[GlitchRecord]


class GlitchDetail(BaseModel):
    glitch: GlitchRecord
    utc: str | None
    scan_q: float | None = Field(description="The Q of the plane that the scans show.")
    frequency_axis: tuple[float, float] = Field(
        description="The ends of the scans' log axis, in Hz."
    )
    blank_above: float = Field(description="The sample rate allows nothing above this, in Hz.")


@router.get("")
def list_glitches(
    session: SessionDep,
    views: ViewsDep,
    gps: Annotated[
        str | None, Query(max_length=100, description="GPS seconds, or a date (UTC by default).")
    ] = None,
    window: Annotated[float, Query(ge=0, le=1e9, description="Seconds either side of `gps`.")] = 1,
    ifo: Annotated[
        str | None, Query(pattern=r"^[A-Za-z0-9]{2}$", description="Such as K1.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 10_000,
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
) -> Glitches:
    """List the catalog's glitches that peak near a time, the nearest first, or else all of them."""
    ifo = ifo and ifo.upper()
    time = None if gps is None else parse_time(gps)
    query = select_glitches().where(Trigger.listed)
    if ifo:
        query = query.where(Trigger.ifo == ifo)
    if time is not None:
        query = query.where(Trigger.time.between(time - window, time + window))
    total = session.scalars(select(func.count()).select_from(query.subquery())).one()
    query = query.order_by(
        Trigger.time if time is None else func.abs(Trigger.time - time), Trigger.id
    )
    run = current_run(session)
    items = records(
        session, query.limit(limit).offset(offset), views.view(session, run) if run else None
    )
    covered, reason = (None, None) if time is None else coverage(session, time, ifo)
    return Glitches(
        gps=time,
        utc=utc(time),
        coverage=covered,
        coverage_reason=reason,
        total=total,
        items=list(items),
    )


@router.get("/{glitch_id}")
def get_glitch(
    session: SessionDep, views: ViewsDep, glitch_id: Id, run: RunId = None
) -> GlitchDetail:
    trigger = _trigger(session, glitch_id, run)
    asked = current_run(session) if run is None else find_run(session, run)
    query = select_glitches().where(Trigger.id == trigger.id)
    (record,) = records(session, query, views.view(session, asked) if asked else None)
    dataset = session.get_one(Dataset, trigger.dataset_id)
    return GlitchDetail(
        glitch=record,
        utc=utc(trigger.time),
        scan_q=trigger.scan_q,
        frequency_axis=(dataset.f_min, dataset.f_max),
        blank_above=session.get_one(Shard, trigger.shard_id).f_max,
    )


@router.get("/{glitch_id}/qscan.png", **documented(PNG))
def get_qscan(
    request: Request,
    session: SessionDep,
    catalog: CatalogDep,
    glitch_id: Id,
    duration: Annotated[float, Query(description="0.5, 1, 2 or 4 seconds.")] = 1,
    limit: Annotated[
        float, Query(ge=1, le=1e7, description="The top of the colour bar.")
    ] = COLOUR_LIMIT,
    run: RunId = None,
) -> Response:
    """A Q-scan of 224 x 224 pixels in viridis, centred on the glitch, with log frequency upward."""
    if duration not in DURATIONS:
        raise UserError(f"duration: A scan lasts 0.5, 1, 2 or 4 seconds, not {duration:g}.")
    trigger = _trigger(session, glitch_id, run)
    path = catalog.home / str(session.get_one(Shard, trigger.shard_id).path) / IMAGES_FILE
    if not path.is_file():
        raise NotFoundError(f"The scans of glitch {glitch_id} are missing from the home folder.")
    scan = np.load(path, mmap_mode="r")[trigger.slot, DURATIONS.index(duration)]
    return viridis_png(request, colour_levels(limit)[scan])


def _trigger(session: Session, glitch_id: int, run_id: int | None) -> Trigger:
    """Return a glitch as a run measured it or, failing that, as the catalog lists it."""
    order: list[UnaryExpression[Any]] = [Trigger.listed.desc(), Trigger.id.desc()]
    if run_id is not None:
        order.insert(0, (Trigger.dataset_id == find_run(session, run_id).dataset_id).desc())
    trigger = session.scalar(
        select(Trigger).filter_by(glitch_id=glitch_id).order_by(*order).limit(1)
    )
    if trigger is None:
        raise NotFoundError(f"There is no glitch {glitch_id}.")
    return trigger
