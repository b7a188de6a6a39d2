"""What routes ask for."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import find_run
from glitchscope.catalog.tables import Run
from glitchscope.jobs.broker import Broker
from glitchscope.runs.selection import LARGEST_ID as LARGEST_ID
from glitchscope.runs.views import RunView, RunViews

Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
RunId = Annotated[
    int | None,
    Query(ge=1, le=LARGEST_ID, description="The run to ask; by default the current one."),
]


async def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog
    return catalog


async def _broker(request: Request) -> Broker:
    broker: Broker = request.app.state.broker
    return broker


async def _views(request: Request) -> RunViews:
    views: RunViews = request.app.state.views
    return views


CatalogDep = Annotated[Catalog, Depends(_catalog)]
BrokerDep = Annotated[Broker, Depends(_broker)]
ViewsDep = Annotated[RunViews, Depends(_views)]


async def _session(catalog: CatalogDep) -> AsyncIterator[Session]:
    session = catalog.session()  # which connects only when it is first used
    try:
        yield session
    finally:
        # Not in the routes' pool, whose threads may all be waiting for a lock that this holds.
        await asyncio.to_thread(session.close)


SessionDep = Annotated[Session, Depends(_session, scope="function")]


_RunName = Annotated[
    str, Path(pattern=r"^(current|[0-9]{1,9})$", description="An id, or `current`.")
]


def _run(session: SessionDep, run: _RunName) -> Run:
    return find_run(session, None if run == "current" else int(run))


def _view(session: SessionDep, views: ViewsDep, run: _RunName) -> RunView:
    return views.view(session, _run(session, run))


RunDep = Annotated[Run, Depends(_run)]
ViewDep = Annotated[RunView, Depends(_view)]
