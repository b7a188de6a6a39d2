"""Which run is current, and which triggers stand for their glitches."""

from sqlalchemy import ColumnElement, exists, func, literal, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from glitchscope.catalog.clock import Now
from glitchscope.catalog.contents import in_run
from glitchscope.catalog.tables import Addition, Dataset, Run, Segment, State, Trigger
from glitchscope.errors import NotFoundError

LONGEST_SEGMENT = 2048  # seconds in one row, so that its start alone finds it

_OTHER = aliased(Trigger)


def revise(session: Session) -> None:
    """Begin a change that analysts can see. It locks out others until the transaction ends."""
    session.execute(update(State).values(revision=State.revision + 1))
    session.info["revised"] = True


def has_revised(session: Session) -> bool:
    """If so, the revision that it reads may be of a change that has yet to be made."""
    return "revised" in session.info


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
    if run.deleted is not None:
        raise NotFoundError(f"Run {run.id} was deleted. Its glitches kept their labels.")
    return run


def make_current(session: Session, run: Run) -> None:
    """Switch to a run. It answers for its glitches and its analysed time; others keep the rest."""
    revise(session)
    session.execute(
        update(Run).where(Run.id == run.id).values(completed=func.coalesce(Run.completed, Now()))
    )
    session.execute(update(State).values(run_id=run.id))
    others = Trigger.listed & ~in_run(Trigger.dataset_id, run)
    ours = _found_by(in_run(_OTHER.dataset_id + 0, run))
    _set_listed(session, False, others, ours | _analysed_by(in_run(Segment.dataset_id + 0, run)))
    if session.scalar(select(Addition.id).filter_by(run_id=run.id).limit(1)) is None:
        _set_listed(session, True, Trigger.dataset_id == run.dataset_id, ~Trigger.listed)
    else:  # a glitch that came with no scan, and later with one, is listed as the later
        later = _found_by(in_run(_OTHER.dataset_id + 0, run), _OTHER.id > Trigger.id)
        _set_listed(session, ~later, in_run(Trigger.dataset_id, run), Trigger.listed == later)


def list_new_glitches(session: Session, dataset_id: int) -> None:
    """List a dataset's triggers, at a cost that does not depend on the rest of the catalog.

    One that was added to the current run answers for its glitches and its time. Any other
    displaces nothing, since its run may yet be abandoned.
    """
    session.flush()
    run, ours = current_run(session), Trigger.dataset_id == dataset_id
    if run is None or not session.scalar(select(held_by(literal(dataset_id), run))):
        complete = exists().where(Dataset.id == Segment.dataset_id + 0, Dataset.size.is_not(None))
        analysed = _analysed_by(Segment.dataset_id + 0 != dataset_id, complete)
        _set_listed(session, True, ours, ~_found_by(_OTHER.listed), ~analysed)
        return
    same = Trigger.glitch_id.in_(select(_OTHER.glitch_id).filter_by(dataset_id=dataset_id))
    _set_listed(session, False, same, Trigger.listed)
    searched = select(Segment).filter_by(dataset_id=dataset_id, reason=None)
    for segment in session.scalars(searched).all():
        within = (Trigger.time >= segment.start) & (Trigger.time < segment.end)
        others = Trigger.listed & ~held_by(Trigger.dataset_id, run)
        _set_listed(session, False, Trigger.ifo == segment.ifo, within, others)
    _set_listed(session, True, ours)


def held_by(
    dataset_id: InstrumentedAttribute[int] | ColumnElement[int], run: Run
) -> ColumnElement[bool]:
    """Like `in_run`, for a few rows: it looks each one up, and never lists the run's datasets."""
    added = exists().where(Addition.run_id == run.id, Addition.dataset_id == dataset_id + 0)
    return (dataset_id + 0 == run.dataset_id) | added.correlate_except(Addition)


# Adding 0 to a column keeps SQLite off its index, where the one on times or glitches is narrower.
def _found_by(*which: ColumnElement[bool] | InstrumentedAttribute[bool]) -> ColumnElement[bool]:
    return exists().where(_OTHER.glitch_id == Trigger.glitch_id, *which)


def _analysed_by(*which: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(
        *which,
        Segment.reason.is_(None),
        Segment.ifo == Trigger.ifo,
        Segment.start.between(Trigger.time - LONGEST_SEGMENT, Trigger.time),
        Segment.end > Trigger.time,
    )


def _set_listed(
    session: Session,
    listed: bool | ColumnElement[bool],
    *conditions: ColumnElement[bool] | InstrumentedAttribute[bool],
) -> None:
    session.connection().execute(update(Trigger).where(*conditions).values(listed=listed))
