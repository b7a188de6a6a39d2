"""Labels, which belong to glitches, and their history."""

import itertools
import unicodedata
from collections.abc import Iterable

from sqlalchemy import exists, insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Family, Glitch, LabelChange, LabelEvent
from glitchscope.errors import ConflictError, NotFoundError, UserError

_IDS_PER_STATEMENT = 10_000


def find_or_add_family(session: Session, name: str) -> Family:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"The name {name!r} has a control character in it.")
    family = session.scalar(select(Family).where(Family.name == name))
    if family is None:
        family = Family(name=name, colour=0)
        session.add(family)
        session.flush()
    return family


def families_in_use(session: Session) -> list[Family]:
    """Return the families that have members. Others are only history, and hold no colour."""
    return list(
        session.scalars(select(Family).where(exists().where(Glitch.family_id == Family.id)))
    )


def free_colour(taken: Iterable[int], preferred: int = 0) -> int:
    used = set(taken)
    return next(c for c in itertools.chain([preferred], itertools.count()) if c not in used)


def label(
    session: Session,
    glitch_ids: list[int],
    family: Family | None,
    description: str,
    author: str | None,
    colour: int,
) -> LabelEvent:
    """Give glitches a family, or with None take it away, as one event.

    A family that had no members takes `colour`, unless another family still has it.
    """
    is_new = family not in families_in_use(session)
    event = _begin(session, LabelEvent(description=description, author=author))
    after = literal(family.id if family else None, LabelChange.after.type)
    for first in range(0, len(glitch_ids), _IDS_PER_STATEMENT):
        changes = select(literal(event.id), Glitch.id, Glitch.family_id, after).where(
            Glitch.id.in_(glitch_ids[first : first + _IDS_PER_STATEMENT])
        )
        session.execute(
            insert(LabelChange).from_select(LabelChange.__table__.columns.keys(), changes)
        )
    _apply(session, event)
    if family and is_new:
        others = (other.colour for other in families_in_use(session) if other is not family)
        family.colour = free_colour(others, colour)
    return event


def undo(session: Session, event_id: int, author: str | None) -> LabelEvent:
    """Put back the labels from before an event, except where a later one has changed them."""
    revise(session)
    undone = session.get(LabelEvent, event_id)
    if undone is None:
        raise NotFoundError(f"There is no label event {event_id}.")
    if session.scalar(select(exists().where(LabelEvent.undoes == event_id))):
        raise ConflictError(f"Label event {event_id} has already been undone.")
    description = f"Undid: {undone.description}"
    event = _begin(session, LabelEvent(description=description, author=author, undoes=event_id))
    old = aliased(LabelChange)
    changes = (
        select(literal(event.id), old.glitch_id, old.after, old.before)
        .join(Glitch, Glitch.id == old.glitch_id)
        .where(old.event_id == event_id, Glitch.family_id.is_not_distinct_from(old.after))
    )
    session.execute(insert(LabelChange).from_select(LabelChange.__table__.columns.keys(), changes))
    _apply(session, event)
    return event


def _begin(session: Session, event: LabelEvent) -> LabelEvent:
    revise(session)
    session.add(event)
    session.flush()
    return event


def _apply(session: Session, event: LabelEvent) -> None:
    session.execute(
        update(Glitch)
        .where(LabelChange.event_id == event.id, LabelChange.glitch_id == Glitch.id)
        .values(family_id=LabelChange.after)
        .execution_options(synchronize_session=False)
    )
