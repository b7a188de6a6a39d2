"""What a run is made of: the dataset that it began with, and those added since."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from glitchscope.catalog.tables import Addition, Dataset, Run, Trigger
from glitchscope.errors import NotFoundError


def dataset_ids(session: Session, run: Run) -> list[int]:
    """Return a run's datasets, in the order of its glitches."""
    added = select(Addition.dataset_id).filter_by(run_id=run.id).order_by(Addition.id)
    return [run.dataset_id, *session.scalars(added)]


def in_run(
    dataset_id: InstrumentedAttribute[int] | ColumnElement[int], run: Run
) -> ColumnElement[bool]:
    """Return the condition that a column, such as `Trigger.dataset_id`, is one of a run's."""
    first = select(Run.dataset_id).where(Run.id == run.id).correlate(None)
    added = select(Addition.dataset_id).filter_by(run_id=run.id).correlate(None)
    return dataset_id.in_(first.union_all(added))


def is_settled() -> ColumnElement[bool]:
    """Return the condition that a `Dataset` is in a run, and its triggers have been listed."""
    taken = select(Run.dataset_id).union(select(Addition.dataset_id))
    return Dataset.size.is_not(None) & Dataset.id.in_(taken)


def find_trigger(session: Session, glitch_id: int, run: Run | None) -> Trigger:
    """Return a glitch as a run measured it or, failing that, as the catalog lists it."""
    query = select(Trigger).filter_by(glitch_id=glitch_id)
    if run:
        query = query.order_by(in_run(Trigger.dataset_id, run).desc())
    trigger = session.scalar(query.order_by(Trigger.listed.desc(), Trigger.id.desc()).limit(1))
    if trigger is None:
        raise NotFoundError(f"There is no glitch {glitch_id}.")
    return trigger
