"""Runs, and their glitches as binary columns."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.api.dependencies import RunDep, SessionDep, ViewsDep
from glitchscope.api.responses import BINARY, cacheable, documented
from glitchscope.catalog.coverage import Span, seconds_by_reason, spans
from glitchscope.catalog.state import current_run
from glitchscope.catalog.tables import Run, Shard
from glitchscope.parameters.learning import LearningParameters

router = APIRouter(prefix="/runs", tags=["runs"])

Column = Literal["id", "position", "time", "frequency", "snr", "novelty", "cluster", "confidence"]
_TYPES = {"id": "<u4", "time": "<f8", "cluster": "<i4"}


class Skipped(BaseModel):
    path: str
    reason: str


class RunRecord(BaseModel):
    id: int
    current: bool
    completed: float | None = Field(description="Unix time.")
    glitches: int
    has_map: bool
    note: str | None = Field(description="Why there is no map.")
    simulated: bool
    source: str = Field(description="`strain` or `images`.")
    detectors: list[str]
    analysed_seconds: float
    skipped: list[Skipped] = Field(description="Files that could not be used.")
    parameters: LearningParameters


class Runs(BaseModel):
    items: list[RunRecord]


class Segments(BaseModel):
    items: list[Span]


@router.get("")
def list_runs(session: SessionDep) -> Runs:
    """List the finished runs, the newest first."""
    runs = session.scalars(select(Run).where(Run.completed.is_not(None)).order_by(Run.id.desc()))
    return Runs(items=[_record(session, run) for run in runs.all()])


@router.get("/{run}")
def get_run(session: SessionDep, run: RunDep) -> RunRecord:
    return _record(session, run)


@router.get("/{run}/segments")
def list_segments(session: SessionDep, run: RunDep) -> Segments:
    """List the time that was analysed, and with a `reason` the time that was not."""
    return Segments(items=spans(session, run))


@router.get("/{run}/columns/{column}", **documented(BINARY))
def get_column(
    request: Request, session: SessionDep, views: ViewsDep, run: RunDep, column: Column
) -> Response:
    """One little-endian value for each glitch of the run, in the same order in every column.

    `id` is uint32, `time` is float64, and `cluster` is int32, with -1 for an outlier. The rest
    are float32, three to a glitch for `position`. A missing value is NaN.
    """
    cut = views.cut(session, run)
    values = getattr(cut if column in ("cluster", "confidence") else cut.points, column)
    return cacheable(request, values.astype(_TYPES.get(column, "<f4")).tobytes())


def _record(session: Session, run: Run) -> RunRecord:
    detectors = session.scalars(select(Shard.ifo).filter_by(dataset_id=run.dataset_id).distinct())
    return RunRecord(
        id=run.id,
        current=run is current_run(session),
        completed=run.completed,
        glitches=run.dataset.size or 0,
        has_map=run.map_id is not None,
        note=run.note,
        simulated=run.dataset.simulated,
        source=run.dataset.kind,
        detectors=sorted(filter(None, detectors)),
        analysed_seconds=seconds_by_reason(spans(session, run)).get(None, 0),
        skipped=[Skipped(**file) for file in run.dataset.skipped],
        parameters=LearningParameters(**run.parameters),
    )
