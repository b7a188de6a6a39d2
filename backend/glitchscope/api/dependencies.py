"""What routes ask for."""

from collections.abc import Iterator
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


def _session(catalog: CatalogDep) -> Iterator[Session]:
    with catalog.session() as session:
        yield session


SessionDep = Annotated[Session, Depends(_session, scope="function")]


def _run(
    session: SessionDep,
    run: Annotated[
        str, Path(pattern=r"^(current|[0-9]{1,9})$", description="An id, or `current`.")
    ],
) -> Run:
    return find_run(session, None if run == "current" else int(run))


RunDep = Annotated[Run, Depends(_run)]


def _view(session: SessionDep, views: ViewsDep, run: RunDep) -> RunView:
    return views.view(session, run)


ViewDep = Annotated[RunView, Depends(_view)]
