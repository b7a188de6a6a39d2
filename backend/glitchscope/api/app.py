"""Put the API and the page together."""

import pkgutil
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from glitchscope.api import routes
from glitchscope.api.errors import Problem, handle_errors
from glitchscope.api.gate import Gate
from glitchscope.api.identity import GUARD
from glitchscope.api.passwords import Passwords
from glitchscope.api.reads import Reads
from glitchscope.catalog.database import Catalog
from glitchscope.errors import NotFoundError
from glitchscope.jobs.broker import Broker
from glitchscope.runs.views import RunViews

STATIC = Path(__file__).parents[1] / "static"


def create_app(catalog: Catalog, broker: Broker) -> FastAPI:
    app = describe_api()
    app.state.catalog, app.state.broker, app.state.views = catalog, broker, RunViews(catalog)
    app.state.passwords = Passwords(catalog)
    app.add_middleware(Reads)
    app.add_middleware(Gate, catalog)  # the outer one
    handle_errors(app)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return _html("index.html")

    # FastAPI's own docs page loads from a CDN, and control rooms are offline.
    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return _html("docs.html")

    app.mount("/assets", StaticFiles(directory=STATIC / "assets", check_dir=False))
    return app


def describe_api() -> FastAPI:
    """Return an app with the routes alone, which is enough for its OpenAPI document."""
    app = FastAPI(
        title="Glitchscope",
        version=version("glitchscope"),
        summary="Glitches in gravitational-wave strain, and their families. Times are GPS seconds.",
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    for module in pkgutil.iter_modules(routes.__path__):
        resource = import_module(f"{routes.__name__}.{module.name}")
        app.include_router(
            resource.router,
            prefix="/api/v1",
            dependencies=[GUARD],
            responses={"4XX": {"model": Problem}},
        )
    return app


def _html(name: str) -> Response:
    if not (STATIC / name).is_file():
        raise NotFoundError("The page has not been built. Run `make setup` in the checkout.")
    return FileResponse(
        STATIC / name, headers={"Cache-Control": "no-cache", "X-Frame-Options": "DENY"}
    )
