"""Families, and the history of labelling."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session, aliased

from glitchscope.api.dependencies import Id, SessionDep
from glitchscope.catalog import labels
from glitchscope.catalog.tables import Family, Glitch, LabelChange, LabelEvent

router = APIRouter(tags=["labels"])


class FamilyRecord(BaseModel):
    id: int
    name: str
    colour: int
    size: int


class Families(BaseModel):
    items: list[FamilyRecord]


class EventRecord(BaseModel):
    id: int
    description: str
    author: str | None
    created: float = Field(description="Unix time.")
    glitches: int
    undoes: int | None
    undone: bool


class Events(BaseModel):
    items: list[EventRecord]


@router.get("/families")
def list_families(session: SessionDep) -> Families:
    """List the names that glitches are labelled with."""
    query = select(Family.id, Family.name, Family.colour, func.count().label("size")).join(Glitch)
    rows = session.execute(query.group_by(Family.id).order_by(Family.name)).mappings()
    return Families(items=[FamilyRecord(**row) for row in rows])


@router.get("/label-events")
def list_label_events(
    session: SessionDep, limit: Annotated[int, Query(ge=1, le=1000)] = 20
) -> Events:
    """List who labelled what and when, the latest first."""
    return Events(
        items=_events(session, select(LabelEvent).order_by(LabelEvent.id.desc()).limit(limit))
    )


@router.post("/label-events/{event_id}/undo")
def undo_label_event(session: SessionDep, event_id: Id) -> EventRecord:
    """Put back the labels from before an event, except where a later one has changed them."""
    event = labels.undo(session, event_id, author=None)
    session.commit()
    return _events(session, select(LabelEvent).filter_by(id=event.id))[0]


def _events(session: Session, query: Select[LabelEvent]) -> list[EventRecord]:
    size = select(func.count()).where(LabelChange.event_id == LabelEvent.id).scalar_subquery()
    undone = exists().where(aliased(LabelEvent).undoes == LabelEvent.id)
    return [
        EventRecord(
            id=event.id,
            description=event.description,
            author=event.author,
            created=event.created,
            glitches=glitches,
            undoes=event.undoes,
            undone=is_undone,
        )
        for event, glitches, is_undone in session.execute(query.add_columns(size, undone))
    ]
