"""Which run is current, and which triggers stand for their glitches."""

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Run, Segment, State, Trigger
from glitchscope.errors import NotFoundError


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
    list_dataset(session, run.dataset_id)


def list_dataset(session: Session, dataset_id: int) -> None:
    """Let a dataset answer for its glitches and its analysed time; others keep the rest."""
    ours = aliased(Trigger)
    found_again = select(ours.glitch_id).where(ours.dataset_id == dataset_id)
    analysed = exists().where(
        Segment.dataset_id == dataset_id,
        Segment.reason.is_(None),
        Segment.ifo == Trigger.ifo,
        Segment.start <= Trigger.time,
        Segment.end > Trigger.time,
    )
    change = update(Trigger).execution_options(synchronize_session=False)
    others = (Trigger.dataset_id != dataset_id) & Trigger.listed
    session.execute(
        change.where(others, Trigger.glitch_id.in_(found_again) | analysed).values(listed=False)
    )
    session.execute(
        change.where(Trigger.dataset_id == dataset_id, ~Trigger.listed).values(listed=True)
    )
