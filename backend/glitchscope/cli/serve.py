"""`glitchscope serve` and `glitchscope demo`."""

import os
import socket

import typer
import uvicorn

from glitchscope.api.app import create_app
from glitchscope.api.loopback import is_loopback
from glitchscope.catalog.migrate import open_catalog
from glitchscope.cli.services import embedded_worker, read_settings
from glitchscope.errors import UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.intake import submit_run
from glitchscope.parameters.data import DemoParameters
from glitchscope.settings import Settings


def serve_catalog(
    settings: Settings, host: str, port: int, demo: DemoParameters | None = None
) -> None:
    with _listen(host, port) as listener:
        catalog = open_catalog(settings)
        broker = Broker(catalog)
        if demo:
            with catalog.session.begin() as session:
                submit_run(session, demo, key=f"demo-{demo.glitches}")
        with embedded_worker(settings):
            address = f"[{host}]" if ":" in host else host
            typer.echo(f"Glitchscope is at http://{address}:{port}  (Ctrl-C stops it)")
            config = uvicorn.Config(create_app(catalog, broker), log_level="warning")
            uvicorn.Server(config).run([listener])


def serve_demo(host: str, port: int, glitches: int) -> None:
    """The demo keeps clear of the user's own catalog, database and workers."""
    settings = read_settings()
    home = settings.home / "demo"
    settings = settings.model_copy(update={"home": home, "database_url": None, "broker_url": None})
    demo = DemoParameters(paths=[str(home / f"strain-{glitches}")], glitches=glitches)
    serve_catalog(settings, host, port, demo)


def _listen(host: str, port: int) -> socket.socket:
    if not is_loopback(host):
        raise UserError(
            f"--host {host} is not a loopback address, and the server has no login. "
            f"Reach it from elsewhere with `ssh -L {port}:localhost:{port}`."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise UserError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port."
        ) from error
    # Connections inherit this. Without it, each answer on a kept-alive one waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
