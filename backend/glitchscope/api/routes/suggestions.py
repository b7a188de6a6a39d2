"""Labels that are suggested from those that people gave."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from glitchscope.api.dependencies import LARGEST_ID, SessionDep, ViewDep
from glitchscope.api.editing import Edit, GlitchIds
from glitchscope.api.identity import UserDep
from glitchscope.api.routes.history import EventRecord, commit
from glitchscope.catalog import families, labels
from glitchscope.runs.selection import Id

router = APIRouter(tags=["suggestions"])


class Suggestion(BaseModel):
    glitch: int
    family: int
    confidence: float


class Queue(BaseModel):
    total: int = Field(description="How many are waiting, whatever the limit.")
    by_family: dict[int, int] = Field(description="How many are waiting for each family's id.")
    items: list[Suggestion] = Field(description="The least certain first.")


class Rejecting(Edit):
    ids: GlitchIds
    family: Id


@router.get("/runs/{run}/suggestions")
def list_suggestions(
    view: ViewDep,
    family: Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="A family's id.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Queue:
    """List the unlabelled glitches that have a suggestion. To accept one, label it."""
    found = view.proposals
    waiting = np.flatnonzero(found.family > 0 if family is None else found.family == family)
    first = waiting[np.argsort(found.confidence[waiting], kind="stable")[:limit]]
    counts = np.bincount(found.family).tolist()
    return Queue(
        total=len(waiting),
        by_family={key: count for key, count in enumerate(counts) if key and count},
        items=[
            Suggestion(glitch=glitch, family=key, confidence=confidence)
            for glitch, key, confidence in zip(
                view.cut.points.id[first], found.family[first], found.confidence[first], strict=True
            )
        ],
    )


@router.post("/rejections")
def reject_suggestions(session: SessionDep, user: UserDep, body: Rejecting) -> EventRecord:
    """Say that glitches are not of a family. Nor is it then suggested for those most like them."""
    family = families.find(session, body.family)
    return commit(session, labels.reject(session, body.ids, family, body.by(user).author))
