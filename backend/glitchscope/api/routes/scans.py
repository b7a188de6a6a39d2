"""Q-scans: those kept for each glitch, and those drawn on request at any time."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from glitchscope.api.dependencies import BrokerDep, CatalogDep, Id, RunId, SessionDep
from glitchscope.api.responses import PNG, documented, viridis_png
from glitchscope.catalog.contents import find_trigger
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Shard
from glitchscope.errors import NotFoundError, UserError
from glitchscope.jobs.drawing import Drawing, drawing_at
from glitchscope.scanformat import (
    COLOUR_LIMIT,
    DURATIONS,
    IMAGES_FILE,
    check_version,
    colour_levels,
)
from glitchscope.times import local, parse_time, utc

router = APIRouter(tags=["scans"])


class Scan(BaseModel):
    """Four seconds of strain, centred on `gps`."""

    gps: float
    utc: str | None
    local_time: str | None
    ifo: str
    simulated: bool
    scan_q: float = Field(description="The Q of the plane that the scans show.")
    frequency_axis: tuple[float, float] = Field(description="The ends of the log axis, in Hz.")
    blank_above: float = Field(description="The sample rate allows nothing above this, in Hz.")
    series_start: float = Field(description="The first sample's seconds after `gps`.")
    series_rate: int
    series: list[float] = Field(description="Whitened strain, in standard deviations of the noise.")


class _Picture:
    def __init__(
        self,
        request: Request,
        duration: Annotated[float, Query(description="0.5, 1, 2 or 4 seconds.")] = 1,
        limit: Annotated[
            float, Query(ge=1, le=1e7, description="The top of the colour bar.")
        ] = COLOUR_LIMIT,
    ) -> None:
        if duration not in DURATIONS:
            raise UserError(f"duration: A scan lasts 0.5, 1, 2 or 4 seconds, not {duration:g}.")
        self._request, self._index, self._limit = request, DURATIONS.index(duration), limit

    def of(self, scans: NDArray[np.uint8]) -> Response:
        return viridis_png(self._request, colour_levels(self._limit)[scans[self._index]])


def _drawing(
    session: SessionDep,
    broker: BrokerDep,
    gps: Annotated[str, Query(max_length=100, description="GPS seconds, or a date.")],
    ifo: Annotated[
        str | None, Query(pattern=r"^[A-Za-z0-9]{2}$", description="Needed if several have strain.")
    ] = None,
) -> Drawing:
    return drawing_at(session, broker, parse_time(gps), ifo and ifo.upper())


PictureDep = Annotated[_Picture, Depends()]
DrawingDep = Annotated[Drawing, Depends(_drawing)]


@router.get("/glitches/{glitch_id}/qscan.png", **documented(PNG))
def get_qscan(
    session: SessionDep, catalog: CatalogDep, picture: PictureDep, glitch_id: Id, run: RunId = None
) -> Response:
    """A Q-scan of 224 x 224 pixels in viridis, centred on the glitch, with log frequency upward."""
    trigger = find_trigger(session, glitch_id, None if run is None else find_run(session, run))
    if trigger.no_scan:
        raise NotFoundError(f"Glitch {glitch_id} has no scan: {trigger.no_scan}.")
    shard = session.get_one(Shard, trigger.shard_id)
    check_version(shard.format)
    path = catalog.home / str(shard.path) / IMAGES_FILE
    if not path.is_file():
        raise NotFoundError(f"The scans of glitch {glitch_id} are missing from the home folder.")
    return picture.of(np.load(path, mmap_mode="r")[trigger.slot])


@router.get("/scans")
def get_scan_at(drawing: DrawingDep) -> Scan:
    """Draw the scans at any time that has strain, and give the whitened series."""
    gps = drawing.about["gps"]
    return Scan(
        **drawing.about,
        utc=utc(gps),
        local_time=local(gps, drawing.about["ifo"]),
        series=drawing.series.astype(float).round(2).tolist(),
    )


@router.get("/scans/qscan.png", **documented(PNG))
def get_qscan_at(picture: PictureDep, drawing: DrawingDep) -> Response:
    """A Q-scan centred on any time that has strain."""
    return picture.of(drawing.images)
