"""Families: the names that glitches are labelled with, each with a colour and notes."""

import itertools
import unicodedata
from collections.abc import Collection, Iterable

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Family, Glitch, Json
from glitchscope.errors import ConflictError, NotFoundError, UserError

LONGEST_NAME = 100


def tidy(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError(f"The name {name!r} has a control character in it.")
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"A family's name has 1 to {LONGEST_NAME} characters, not {len(name)}.")
    return name


def find_or_add(session: Session, name: str) -> Family:
    name = tidy(name)
    family = session.scalar(select(Family).where(Family.name == name))
    if family is None:
        family = Family(name=name, colour=0, notes="")
        session.add(family)
        session.flush()
    return family


def find(session: Session, family_id: int) -> Family:
    family = session.get(Family, family_id)
    if family is None or family not in in_use(session):
        raise NotFoundError(f"There is no family {family_id}. It may have been merged or emptied.")
    return family


def in_use(session: Session) -> list[Family]:
    """Return the families that have members. Others are only history, and hold no colour."""
    query = select(Family).where(exists().where(Glitch.family_id == Family.id))
    return list(session.scalars(query.order_by(Family.id)))


def free_colour(taken: Iterable[int], preferred: int = 0) -> int:
    used = set(taken)
    return next(c for c in itertools.chain([preferred], itertools.count()) if c not in used)


def colour_newcomers(session: Session, before: Collection[Family]) -> None:
    """Let each family that was not in use `before` keep its colour, unless another has it."""
    now = in_use(session)
    taken = {family.colour for family in now if family in before}
    for family in now:
        if family not in before:
            family.colour = free_colour(taken, family.colour)
            taken.add(family.colour)


def state(family: Family) -> Json:
    return {"id": family.id, "name": family.name, "colour": family.colour, "notes": family.notes}


def change(
    session: Session,
    family: Family,
    name: str | None = None,
    colour: int | None = None,
    notes: str | None = None,
) -> None:
    if name is not None:
        name = tidy(name)
        other = session.scalar(select(Family).where(Family.name == name, Family.id != family.id))
        if other in in_use(session):
            raise ConflictError(f"There is already a family “{name}”. Merge the two instead.")
        if other:  # it lives on in the history, where an undo may bring it back
            other.name = _set_aside(name, other)
            session.flush()
        freed, family.name = family.name, name
        waiting = select(Family).where(Family.name.startswith(freed, autoescape=True))
        for other in session.scalars(waiting.order_by(Family.id.desc())).all():
            if freed != name and other.name == _set_aside(freed, other):
                other.name = freed
                break
    family.colour = family.colour if colour is None else colour
    family.notes = family.notes if notes is None else notes


def _set_aside(name: str, family: Family) -> str:
    return f"{name} (earlier, {family.id})"
