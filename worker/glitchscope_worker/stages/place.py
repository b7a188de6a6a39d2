"""Add a dataset to the current run, and complete a retrained run with what it did not learn."""

from contextlib import suppress

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.contents import dataset_ids
from glitchscope.catalog.state import (
    find_run,
    held_by,
    list_new_glitches,
    make_current,
    revise,
)
from glitchscope.catalog.tables import Addition, Dataset, Run, Trigger
from glitchscope.errors import UserError
from glitchscope.runs.loading import current_points, dataset_points, load_points
from glitchscope.runs.points import Points
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.placing import Placed, place_points


class _OvertakenError(Exception):
    """Another job changed what has to be placed, while this one was placing it."""


def run(context: Context) -> None:
    assert context.job.dataset_id is not None
    while True:
        with suppress(_OvertakenError):
            return _add(context, context.job.dataset_id)


def complete(context: Context) -> None:
    """Place what a new run did not learn from, and what arrived meanwhile, and make it current."""
    with context.catalog.session() as session:
        new_run = context.run(session)
        known = load_points(session, context.home, new_run)
        rest = place_points(context, session, new_run, known, known)
    arrived: dict[int, Placed] = {}
    while True:
        with suppress(_OvertakenError):
            return _catch_up(context, known, rest, arrived)


def _add(context: Context, dataset_id: int) -> None:
    placed = Placed()
    with context.catalog.session() as session:
        target = find_run(session, None)
        if dataset_id not in dataset_ids(session, target):
            _check_same_axes(session.get_one(Dataset, dataset_id), target)
            known = current_points(session, context.home, target)
            new = dataset_points(session, context.home, target, dataset_id)
            placed = place_points(context, session, target, known, new)
    with context.finish() as (session, job, _):
        revise(session)
        if find_run(session, None).id != target.id:
            raise _OvertakenError
        if dataset_id not in dataset_ids(session, target):
            _drop_known_glitches(session, dataset_id, target)
            placed.keep(set(session.scalars(select(Trigger.id).filter_by(dataset_id=dataset_id))))
            placed.write(session)
            session.add(Addition(run_id=target.id, dataset_id=dataset_id))
            list_new_glitches(session, dataset_id)
        job.run_id = target.id
        job.result = (job.result or {}) | {
            "glitches": session.get_one(Dataset, dataset_id).size,
            "placed": len(placed.memberships),
            "unfamiliar": sum(row["leaf"] is None for row in placed.memberships),
        }


def _catch_up(context: Context, known: Points, rest: Placed, arrived: dict[int, Placed]) -> None:
    """`arrived` keeps what earlier tries placed, so that a steady stream cannot outrun this."""
    with context.catalog.session() as session:
        new_run = context.run(session)
        for key in set(_missed(session, new_run)) - set(arrived):
            new = dataset_points(session, context.home, new_run, key)
            arrived[key] = place_points(context, session, new_run, known, new)
    with context.finish() as (session, _, _):
        revise(session)
        missed = _missed(session, new_run)
        if not set(missed) <= set(arrived):
            raise _OvertakenError
        rest.write(session)
        for key in missed:
            arrived[key].write(session)
            session.add(Addition(run_id=new_run.id, dataset_id=key))
        session.flush()
        make_current(session, context.run(session))


def _missed(session: Session, new_run: Run) -> list[int]:
    """Return the datasets that were added while a retraining was at work.

    They went to its parent or, if another run of the same data became current, to that one.
    """
    if new_run.parent_id is None:
        return []
    parent, current = session.get_one(Run, new_run.parent_id), find_run(session, None)
    ours, added = set(dataset_ids(session, new_run)), dataset_ids(session, parent)
    if current.dataset_id == new_run.dataset_id:
        others = sorted(set(dataset_ids(session, current)) - set(added))
        other = aliased(Trigger)
        twice = exists().where(
            other.glitch_id == Trigger.glitch_id,
            other.no_scan.is_(None),
            held_by(other.dataset_id, parent),
        )
        repeats = select(Trigger.id).where(twice).limit(1)
        added += [key for key in others if not session.scalar(repeats.filter_by(dataset_id=key))]
    return [key for key in added if key not in ours]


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
