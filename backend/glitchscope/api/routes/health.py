"""Whether the server is ready."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sqlalchemy import select

from glitchscope.api.dependencies import SessionDep
from glitchscope.catalog.tables import State

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    current_run: int | None
    revision: int = Field(description="Rises whenever a run, a cut or a label changes.")


@router.get("/health")
def get_health(request: Request, session: SessionDep) -> Health:
    state = session.scalars(select(State)).one()
    version = request.app.version
    return Health(status="ok", version=version, current_run=state.run_id, revision=state.revision)
