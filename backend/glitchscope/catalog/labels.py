"""What analysts say of glitches and families. Labels belong to glitches, never to clusters."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, insert, literal, select
from sqlalchemy.orm import Session

from glitchscope.catalog import families
from glitchscope.catalog.history import (
    CHANGE_COLUMNS,
    Editor,
    add_event,
    apply_changes,
    events_since,
    overtaken,
)
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Family, Glitch, LabelChange, LabelEvent, Rejection
from glitchscope.errors import NotFoundError, UserError

_IDS_PER_STATEMENT = 10_000


def family_called(session: Session, name: str, editor: Editor) -> Family:
    """Find or add a family, unless it was renamed or merged away since the editor looked."""
    family = families.find_or_add(session, name)
    if family not in families.in_use(session):
        for event in events_since(session, editor.seen):
            before, after = event.before or {}, event.after or {}
            if family.name in (before.get("family", {}).get("name"), after.get("merged")):
                raise overtaken(event, "this family")
    return family


def label(
    session: Session,
    glitch_ids: Sequence[int],
    family: Family | None,
    description: str,
    editor: Editor,
    colour: int = 0,
) -> LabelEvent:
    """Give glitches a family, or with None take it away, as one event.

    A family that had no members takes `colour`, unless another family still has it.
    """
    event = add_event(session, description, editor.author)
    before = families.in_use(session)
    for which in _among(session, glitch_ids):
        _record(session, event, which, family)
    _check_unchanged(session, event, editor.seen)
    apply_changes(session, event)
    if family and family not in before:
        family.colour = colour
    families.colour_newcomers(session, before)
    return event


def assign(
    session: Session, members: Mapping[str, Sequence[int]], description: str, author: str | None
) -> LabelEvent:
    """Give each named family its glitches, as one event. A glitch may be listed only once."""
    event = add_event(session, description, author)
    before = families.in_use(session)
    for name, glitch_ids in members.items():
        family = families.find_or_add(session, name)
        for which in _among(session, glitch_ids):
            _record(session, event, which, family)
    apply_changes(session, event)
    families.colour_newcomers(session, before)
    return event


def reject(
    session: Session, glitch_ids: Sequence[int], family: Family, author: str | None
) -> LabelEvent:
    """Record that glitches are not of a family, so that it is no longer suggested for them."""
    event = add_event(session, f"Rejected “{family.name}” for {count(glitch_ids)}", author)
    for which in _among(session, glitch_ids):
        rows = select(literal(event.id), Glitch.id, literal(family.id)).where(which)
        session.execute(insert(Rejection).from_select(Rejection.__table__.columns.keys(), rows))
    return event


def edit_family(session: Session, family_id: int, editor: Editor, **fields: Any) -> LabelEvent:
    """Change a family's `name`, `colour` or `notes`."""
    family = _lock_family(session, family_id, editor.seen)
    before = families.state(family)
    families.change(session, family, **fields)
    after = families.state(family)
    changed = " and ".join(key for key in after if after[key] != before[key])
    if not changed:
        raise UserError(f"That would change nothing about “{family.name}”.")
    description = f"Changed the {changed} of “{before['name']}”"
    if changed == "name":
        description = f"Renamed “{before['name']}” to “{family.name}”"
    return add_event(session, description, editor.author, {"family": before}, {"family": after})


def merge_families(session: Session, family_id: int, into_id: int, editor: Editor) -> LabelEvent:
    """Move one family's members and notes to another."""
    family, into = (_lock_family(session, key, editor.seen) for key in (family_id, into_id))
    if family is into:
        raise UserError(f"“{family.name}” cannot be merged into itself.")
    before = {"family": families.state(into)}
    into.notes = "\n\n".join(filter(None, (into.notes, family.notes)))
    description = f"Merged “{family.name}” into “{into.name}”"
    after = {"family": families.state(into), "merged": family.name}
    event = add_event(session, description, editor.author, before, after)
    _record(session, event, Glitch.family_id == family.id, into)
    _check_unchanged(session, event, editor.seen)
    apply_changes(session, event)
    return event


def count(glitch_ids: Sequence[int]) -> str:
    return f"glitch {glitch_ids[0]}" if len(glitch_ids) == 1 else f"{len(glitch_ids):,} glitches"


def _among(session: Session, glitch_ids: Sequence[int]) -> Iterator[ColumnElement[bool]]:
    ids = sorted(set(glitch_ids))
    for first in range(0, len(ids), _IDS_PER_STATEMENT):
        part = ids[first : first + _IDS_PER_STATEMENT]
        which = Glitch.id.in_(part)
        if session.scalar(select(func.count()).where(which)) != len(part):
            unknown = set(part) - set(session.scalars(select(Glitch.id).where(which)))
            raise NotFoundError(f"There is no glitch {min(unknown)}.")
        yield which


def _record(
    session: Session, event: LabelEvent, which: ColumnElement[bool], family: Family | None
) -> None:
    after = literal(family.id if family else None, LabelChange.after.type)
    changes = select(literal(event.id), Glitch.id, Glitch.family_id, after).where(
        which, Glitch.family_id.is_distinct_from(after)
    )
    session.execute(insert(LabelChange).from_select(CHANGE_COLUMNS, changes))


def _check_unchanged(session: Session, event: LabelEvent, seen: int | None) -> None:
    """Refuse to replace a label that was set after the revision that the editor saw."""
    if seen is None:
        return
    ours = select(LabelChange.glitch_id).filter_by(event_id=event.id)
    since = select(LabelEvent).where(LabelEvent.revision > seen, LabelEvent.id < event.id)
    touched = select(LabelChange).where(
        LabelChange.event_id == LabelEvent.id, LabelChange.glitch_id.in_(ours)
    )
    if other := session.scalar(
        since.where(touched.exists()).order_by(LabelEvent.id.desc()).limit(1)
    ):
        raise overtaken(other, "some of these labels")


def _lock_family(session: Session, family_id: int, seen: int | None) -> Family:
    revise(session)
    family = families.find(session, family_id)
    for event in events_since(session, seen):
        if (event.after or {}).get("family", {}).get("id") == family_id:
            raise overtaken(event, "this family")
    return family
