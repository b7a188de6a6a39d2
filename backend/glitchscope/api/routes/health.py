"""Whether the server is ready, and how its database, broker and workers are."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from sqlalchemy import select

from glitchscope.api.dependencies import BrokerDep, SessionDep
from glitchscope.api.identity import ANYONE
from glitchscope.catalog.tables import State
from glitchscope.jobs.workers import live_workers

router = APIRouter(tags=["health"])


class Services(BaseModel):
    database: str = Field(description="`sqlite` or `postgresql`. If it is down, health is 503.")
    broker: Literal["embedded", "redis"]
    broker_up: bool = Field(description="While it is down, jobs wait and the rest works.")
    workers: int


class Health(BaseModel):
    """Someone who has yet to sign in is told only the `status`."""

    status: Literal["ok"]
    version: str | None
    current_run: int | None
    revision: int | None = Field(description="Rises whenever a run, a cut or a label changes.")
    services: Services | None


@router.get("/health", **ANYONE)
def get_health(request: Request, session: SessionDep, broker: BrokerDep) -> Health:
    state = session.scalars(select(State)).one()
    if request.state.user is None:
        return Health(status="ok", version=None, current_run=None, revision=None, services=None)
    services = Services(
        database=session.get_bind().dialect.name,
        broker="embedded" if broker.file else "redis",
        broker_up=broker.is_up(),
        workers=len(live_workers(session)),
    )
    return Health(
        status="ok",
        version=request.app.version,
        current_run=state.run_id,
        revision=state.revision,
        services=services,
    )
