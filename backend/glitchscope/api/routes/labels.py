"""Label glitches, and look after the families."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from glitchscope.api.dependencies import Id, SessionDep, ViewsDep
from glitchscope.api.editing import Edit, GlitchIds, Text
from glitchscope.api.identity import UserDep
from glitchscope.api.routes.history import EventRecord, commit
from glitchscope.catalog import families, labels
from glitchscope.catalog.state import current_run, revise
from glitchscope.runs import selection

router = APIRouter(tags=["labels"])

Notes = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


class FamilyRecord(BaseModel):
    id: int
    name: str
    colour: int = Field(description="A place in the page's palette.")
    notes: str
    size: int = Field(description="In the whole catalog.")


class Families(BaseModel):
    items: list[FamilyRecord]


class Labelling(Edit):
    ids: GlitchIds
    family: Text | None = Field(description="A name, new or not. Null takes the labels away.")


class FamilyChange(Edit):
    name: Text | None = None
    colour: int | None = Field(None, ge=0, le=999)
    notes: Notes | None = None


class FamilyMerge(Edit):
    into: selection.Id


@router.post("/labels")
def label_glitches(
    session: SessionDep, views: ViewsDep, user: UserDep, body: Labelling
) -> EventRecord:
    """Label some glitches, as one event that can be undone."""
    run = current_run(session)
    shown = [naming.colour for naming in views.view(session, run).names.values()] if run else []
    revise(session)
    ids = sorted(set(body.ids))
    family, description = None, f"Cleared the label of {labels.count(ids)}"
    if body.family:
        family = labels.family_called(session, body.family, body.by(user))
        description = f"Labelled {labels.count(ids)} “{family.name}”"
    colour = families.free_colour([*shown, *(other.colour for other in families.in_use(session))])
    return commit(session, labels.label(session, ids, family, description, body.by(user), colour))


@router.get("/families")
def list_families(session: SessionDep, views: ViewsDep) -> Families:
    """List the names that glitches are labelled with."""
    in_use = sorted(families.in_use(session), key=lambda family: family.name.casefold())
    most = max((family.id for family in in_use), default=0)
    sizes = np.bincount(views.verdicts(session).by_glitch, minlength=most + 1)
    return Families(
        items=[FamilyRecord(**families.state(family), size=sizes[family.id]) for family in in_use]
    )


@router.patch("/families/{family_id}")
def change_family(
    session: SessionDep, user: UserDep, family_id: Id, body: FamilyChange
) -> EventRecord:
    """Change a family's name, colour or notes. What is left out stays."""
    fields = body.model_dump(include={"name", "colour", "notes"})
    return commit(session, labels.edit_family(session, family_id, body.by(user), **fields))


@router.post("/families/{family_id}/merge")
def merge_family(
    session: SessionDep, user: UserDep, family_id: Id, body: FamilyMerge
) -> EventRecord:
    """Move a family's members and notes into another."""
    return commit(session, labels.merge_families(session, family_id, body.into, body.by(user)))
