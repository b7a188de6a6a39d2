"""Runs: list and compare them, choose the current one, and delete one."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.api.dependencies import (
    LARGEST_ID,
    CatalogDep,
    RunDep,
    SessionDep,
    ViewDep,
    ViewsDep,
)
from glitchscope.api.identity import needs
from glitchscope.catalog.coverage import Span, seconds_by_reason
from glitchscope.catalog.state import current_run, find_run, make_current, revise
from glitchscope.catalog.tables import Run
from glitchscope.jobs.retraining import Estimate, estimate
from glitchscope.parameters.learning import LearntParameters, RetrainParameters
from glitchscope.runs.comparison import Change, compare_runs
from glitchscope.runs.deleting import delete_run
from glitchscope.runs.selection import Id
from glitchscope.runs.views import RunViews

router = APIRouter(prefix="/runs", tags=["runs"])


class Skipped(BaseModel):
    path: str
    reason: str


class RunRecord(BaseModel):
    id: int
    current: bool
    completed: float | None = Field(description="Unix time.")
    parent: int | None = Field(description="The run that it is a retraining of.")
    glitches: int
    added: int = Field(description="How many of its glitches came after its first dataset.")
    has_map: bool
    note: str | None = Field(description="Why there is no map.")
    simulated: bool
    source: str = Field(description="`strain`, `images` or `triggers`.")
    detectors: list[str]
    analysed_seconds: float
    skipped: list[Skipped] = Field(description="Files that could not be used.")
    parameters: LearntParameters


class Runs(BaseModel):
    items: list[RunRecord]


class Segments(BaseModel):
    items: list[Span]


class Choice(BaseModel):
    id: Id


class Deleted(BaseModel):
    freed_bytes: int


class Comparison(BaseModel):
    earlier: int
    later: int
    items: list[Change] = Field(description="The most surprising first.")


@router.get("")
def list_runs(session: SessionDep, views: ViewsDep) -> Runs:
    """List the finished runs, the newest first."""
    finished = select(Run).where(Run.completed.is_not(None), Run.deleted.is_(None))
    runs = session.scalars(finished.order_by(Run.id.desc()))
    return Runs(items=[_record(session, views, run) for run in runs.all()])


@router.put("/current")
def choose_run(session: SessionDep, views: ViewsDep, body: Choice) -> RunRecord:
    """Make any finished run the current one."""
    revise(session)
    run = find_run(session, body.id)
    make_current(session, run)
    session.commit()
    return _record(session, views, run)


@router.post("/current/estimate", **needs("viewer"))
def estimate_retraining(session: SessionDep, body: RetrainParameters) -> Estimate:
    """Check the parameters of a `retrain` job, and say about how long it would take."""
    return estimate(session, body.model_dump(exclude_unset=True))


@router.get("/{run}")
def get_run(session: SessionDep, views: ViewsDep, run: RunDep) -> RunRecord:
    return _record(session, views, run)


@router.get("/{run}/segments")
def list_segments(session: SessionDep, views: ViewsDep, run: RunDep) -> Segments:
    """List the time that was analysed, and with a `reason` the time that was not."""
    return Segments(items=views.totals(session, run).segments)


@router.delete("/{run}", **needs("admin"))
def remove_run(catalog: CatalogDep, run: RunDep) -> Deleted:
    """Free the disk space that only this run uses. Its glitches and their labels stay."""
    return Deleted(freed_bytes=delete_run(catalog, run.id))


@router.get("/{run}/comparison")
def compare_with(
    session: SessionDep,
    views: ViewsDep,
    view: ViewDep,
    earlier: Annotated[int, Query(ge=1, le=LARGEST_ID, description="A run's id.")],
) -> Comparison:
    """Say which clusters of an earlier run were kept, split or merged, and which are new."""
    changes = compare_runs(views.view(session, find_run(session, earlier)), view)
    return Comparison(earlier=earlier, later=view.run_id, items=changes)


def _record(session: Session, views: RunViews, run: Run) -> RunRecord:
    totals = views.totals(session, run)
    return RunRecord(
        id=run.id,
        current=run is current_run(session),
        completed=run.completed,
        parent=run.parent_id,
        glitches=totals.glitches,
        added=totals.glitches - (run.dataset.size or 0),
        has_map=run.map_id is not None,
        note=run.note,
        simulated=totals.simulated,
        source=run.dataset.kind,
        detectors=totals.detectors,
        analysed_seconds=seconds_by_reason(totals.segments).get(None, 0),
        skipped=[Skipped(**file) for file in totals.skipped],
        parameters=LearntParameters.among(run.parameters),
    )
