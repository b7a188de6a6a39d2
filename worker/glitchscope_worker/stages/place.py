"""Add a dataset to the current run, and complete a retrained run with what it did not learn."""

from contextlib import suppress

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.contents import dataset_ids
from glitchscope.catalog.state import (
    current_run,
    find_run,
    held_by,
    list_new_glitches,
    make_current,
    revise,
)
from glitchscope.catalog.tables import Addition, Dataset, Run, Trigger
from glitchscope.errors import UserError
from glitchscope.runs.loading import current_points, dataset_points, last_addition, load_points
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.placing import Placed, place_points


class _OvertakenError(Exception):
    """Another job changed the run while glitches were being placed, so place them again."""


def run(context: Context) -> None:
    assert context.job.dataset_id is not None
    while True:
        with suppress(_OvertakenError):
            return _add(context, context.job.dataset_id)


def complete(context: Context) -> None:
    """Place what a new run did not learn from, and what its parent was given meanwhile."""
    while True:
        with suppress(_OvertakenError):
            return _complete(context)


def _add(context: Context, dataset_id: int) -> None:
    with context.write() as (session, _, _):
        revise(session)
        target = find_run(session, None)
        if is_new := dataset_id not in dataset_ids(session, target):
            _check_same_axes(session.get_one(Dataset, dataset_id), target)
            _drop_known_glitches(session, dataset_id, target)
        last = last_addition(session, target)
    placed = Placed()
    if is_new:
        with context.catalog.session() as session:
            target = session.get_one(Run, target.id)
            known = current_points(session, context.home, target)[1]
            new = dataset_points(session, context.home, target, dataset_id)
            placed = place_points(context, session, target, known, new)
    with context.finish() as (session, job, _):
        revise(session)
        now = find_run(session, None)
        if now.id != target.id or last_addition(session, now) != last:
            raise _OvertakenError
        if is_new:
            placed.write(session)
            session.add(Addition(run_id=now.id, dataset_id=dataset_id))
            list_new_glitches(session, dataset_id)
        job.run_id = now.id
        job.result = (job.result or {}) | {
            "placed": len(placed.memberships),
            "unfamiliar": sum(row["leaf"] is None for row in placed.memberships),
        }


def _complete(context: Context) -> None:
    with context.catalog.session() as session:
        new_run = context.run(session)
        missed = _missed(session, new_run)
        known = load_points(session, context.home, new_run)
        parts = [known, *(dataset_points(session, context.home, new_run, key) for key in missed)]
        placed = [place_points(context, session, new_run, known, part) for part in parts]
    with context.finish() as (session, _, _):
        revise(session)
        if _missed(session, new_run) != missed:
            raise _OvertakenError
        for rows in placed:
            rows.write(session)
        session.add_all(Addition(run_id=new_run.id, dataset_id=key) for key in missed)
        session.flush()
        make_current(session, context.run(session))


def _missed(session: Session, new_run: Run) -> list[int]:
    """Return the datasets that were added to the current run while this one was being learnt."""
    current = current_run(session)
    if new_run.parent_id is None or current is None or current.dataset_id != new_run.dataset_id:
        return []
    ours = set(dataset_ids(session, new_run))
    return [key for key in dataset_ids(session, current) if key not in ours]


def _check_same_axes(dataset: Dataset, target: Run) -> None:
    first = target.dataset
    if (dataset.f_min, dataset.f_max, dataset.f_common) != (
        first.f_min,
        first.f_max,
        first.f_common,
    ):
        raise UserError(
            f"Run {target.id} became current meanwhile, and has another frequency axis. "
            "Give the update again."
        )


def _drop_known_glitches(session: Session, dataset_id: int, target: Run) -> None:
    """Keep a glitch from being in a run twice, as when two updates cover the same time at once.

    A trigger that brings the first scan of its glitch stays, and takes the place of the earlier.
    """
    if session.scalar(select(Addition.id).filter_by(dataset_id=dataset_id).limit(1)):
        return  # another run holds the dataset as it is
    other, ours = aliased(Trigger), Trigger.dataset_id == dataset_id
    known = exists().where(other.glitch_id == Trigger.glitch_id, held_by(other.dataset_id, target))
    no_better = known.where(other.no_scan.is_(None) | Trigger.no_scan.is_not(None))
    session.connection().execute(delete(Trigger).where(ours, no_better))
    new = select(func.count()).select_from(Trigger).where(ours, ~known)
    session.get_one(Dataset, dataset_id).size = session.scalar(new)
