"""Which run is current, and which triggers stand for their glitches."""

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Dataset, Run, Segment, State, Trigger
from glitchscope.errors import NotFoundError

_OTHER = aliased(Trigger)


def revise(session: Session) -> None:
    """Begin a change that analysts can see. It locks out others until the transaction ends."""
    session.execute(update(State).values(revision=State.revision + 1))


def revision(session: Session) -> int:
    return session.scalars(select(State.revision)).one()


def current_run(session: Session) -> Run | None:
    return session.scalar(select(Run).join(State, State.run_id == Run.id))


def find_run(session: Session, run_id: int | None) -> Run:
    """Return a complete run, or the current one if no id is given."""
    run = current_run(session) if run_id is None else session.get(Run, run_id)
    if run_id is None and run is None:
        raise NotFoundError("There is no run yet. Make one with `glitchscope run PATH`.")
    if run is None or run.completed is None:
        raise NotFoundError(f"There is no finished run {run_id}.")
    return run


def make_current(session: Session, run: Run) -> None:
    revise(session)
    session.execute(
        update(Run).where(Run.id == run.id).values(completed=func.coalesce(Run.completed, Now()))
    )
    session.execute(update(State).values(run_id=run.id))
    # Its dataset now answers for its glitches and its analysed time; others keep the rest.
    others = Trigger.listed & (Trigger.dataset_id != run.dataset_id)
    ours = _found_by(_OTHER.dataset_id == run.dataset_id)
    _set_listed(session, False, others, ours | _analysed_by(Segment.dataset_id == run.dataset_id))
    _set_listed(session, True, Trigger.dataset_id == run.dataset_id, ~Trigger.listed)


def list_new_glitches(session: Session, dataset_id: int) -> None:
    """List the triggers that displace nothing, for a dataset whose run may yet be abandoned."""
    complete = select(Dataset.id).where(Dataset.id != dataset_id, Dataset.size.is_not(None))
    answered = _found_by(_OTHER.listed.is_(True)) | _analysed_by(Segment.dataset_id.in_(complete))
    _set_listed(session, True, Trigger.dataset_id == dataset_id, ~answered)


def _found_by(which: ColumnElement[bool]) -> ColumnElement[bool]:
    return Trigger.glitch_id.in_(select(_OTHER.glitch_id).where(which))


def _analysed_by(which: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(
        which,
        Segment.reason.is_(None),
        Segment.ifo == Trigger.ifo,
        Segment.start <= Trigger.time,
        Segment.end > Trigger.time,
    )


def _set_listed(session: Session, listed: bool, *conditions: ColumnElement[bool]) -> None:
    change = update(Trigger).where(*conditions).values(listed=listed)
    session.execute(change.execution_options(synchronize_session=False))
