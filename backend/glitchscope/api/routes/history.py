"""The history of every change to labels, families and clusters, and undoing one."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from glitchscope.api.dependencies import LARGEST_ID, Id, SessionDep
from glitchscope.api.editing import Edit
from glitchscope.api.identity import UserDep
from glitchscope.catalog import history
from glitchscope.catalog.tables import Family, LabelChange, LabelEvent

router = APIRouter(tags=["history"])


class EventRecord(BaseModel):
    id: int
    description: str
    author: str | None
    created: float = Field(description="Unix time.")
    revision: int = Field(description="The catalog's revision once it had happened.")
    glitches: int = Field(description="How many labels it changed.")
    replaced: int = Field(description="How many of those glitches had a label before.")
    undoes: int | None
    undone: bool


class Events(BaseModel):
    items: list[EventRecord]


class LabelStep(BaseModel):
    """One change of a glitch's label. Families have the names that they have now."""

    event: int
    description: str
    author: str | None
    created: float
    before: str | None
    after: str | None


class LabelSteps(BaseModel):
    items: list[LabelStep]


@router.get("/label-events")
def list_label_events(
    session: SessionDep,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    before: Annotated[int, Query(ge=1, le=LARGEST_ID, description="An event's id.")] = LARGEST_ID,
) -> Events:
    """List who changed what and when, the latest first."""
    latest = select(LabelEvent).where(LabelEvent.id < before).order_by(LabelEvent.id.desc())
    return Events(items=_records(session, session.scalars(latest.limit(limit)).all()))


@router.post("/label-events/{event_id}/undo")
def undo_label_event(
    session: SessionDep, user: UserDep, event_id: Id, body: Edit | None = None
) -> EventRecord:
    """Put back what was there before an event. Labels that a later one changed are left alone."""
    return commit(session, history.undo(session, event_id, (body or Edit()).by(user).author))


@router.get("/glitches/{glitch_id}/history")
def list_label_history(session: SessionDep, glitch_id: Id) -> LabelSteps:
    """List the changes of one glitch's label, the latest first."""
    before, after = aliased(Family), aliased(Family)
    query = (
        select(LabelEvent, before.name, after.name)
        .select_from(LabelEvent)
        .join(LabelChange)
        .outerjoin(before, before.id == LabelChange.before)
        .outerjoin(after, after.id == LabelChange.after)
        .where(LabelChange.glitch_id == glitch_id)
        .order_by(LabelEvent.id.desc())
    )
    steps = [
        LabelStep(
            event=e.id,
            description=e.description,
            author=e.author,
            created=e.created,
            before=old,
            after=new,
        )
        for e, old, new in session.execute(query)
    ]
    return LabelSteps(items=steps)


def commit(session: Session, event: LabelEvent) -> EventRecord:
    session.commit()
    return _records(session, [event])[0]


def _records(session: Session, events: Sequence[LabelEvent]) -> list[EventRecord]:
    ids = [event.id for event in events]
    undone = set(session.scalars(select(LabelEvent.undoes).where(LabelEvent.undoes.in_(ids))))
    sizes = select(LabelChange.event_id, func.count(), func.count(LabelChange.before))
    sizes = sizes.where(LabelChange.event_id.in_(ids)).group_by(LabelChange.event_id)
    counts = {key: (glitches, replaced) for key, glitches, replaced in session.execute(sizes)}
    return [
        EventRecord(
            id=event.id,
            description=event.description,
            author=event.author,
            created=event.created,
            revision=event.revision,
            glitches=counts.get(event.id, (0, 0))[0],
            replaced=counts.get(event.id, (0, 0))[1],
            undoes=event.undoes,
            undone=event.id in undone,
        )
        for event in events
    ]
