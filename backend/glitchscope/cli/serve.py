"""`glitchscope serve` and `glitchscope demo`."""

import os
import socket
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import typer
import uvicorn
from sqlalchemy import select

from glitchscope.api.app import create_app
from glitchscope.api.loopback import is_loopback
from glitchscope.catalog import accounts
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.service_tables import Account
from glitchscope.cli.services import lasting_worker, read_settings
from glitchscope.errors import UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.intake import submit_run
from glitchscope.parameters.data import DemoParameters
from glitchscope.processes import log_to_stderr
from glitchscope.settings import Settings


def serve_catalog(
    settings: Settings,
    host: str,
    port: int,
    watch: Sequence[Path] = (),
    demo: DemoParameters | None = None,
) -> None:
    log_to_stderr()
    if not is_loopback(host):
        settings = settings.model_copy(update={"sign_in": True})
    if watch:  # the first file must not wait for libraries to load
        settings = settings.model_copy(update={"preload": True})
    catalog = open_catalog(settings)
    _check_access(catalog, host, port)
    with _listen(host, port) as listener:
        broker = Broker(catalog)
        if demo:
            with catalog.session.begin() as session:
                submit_run(session, demo, key=f"demo-{demo.glitches}")
        with _watching(broker, watch), lasting_worker(settings):
            address = f"[{host}]" if ":" in host else host
            typer.echo(f"Glitchscope is at http://{address}:{port}  (Ctrl-C stops it)")
            app = create_app(catalog, broker)
            app.state.views.warm()
            # httptools is a little quicker than h11, but takes headers of any size.
            config = uvicorn.Config(
                app, loop="uvloop", http="h11", log_level="warning", timeout_graceful_shutdown=5
            )
            uvicorn.Server(config).run([listener])


def serve_demo(host: str, port: int, glitches: int) -> None:
    """The demo keeps clear of the user's own catalog, database and workers."""
    settings = read_settings()
    home = settings.home / "demo"
    settings = settings.model_copy(
        update={
            "home": home,
            "database_url": None,
            "broker_url": None,
            "data_folders": os.pathsep.join([str(home / "next-night"), settings.data_folders]),
        }
    )
    demo = DemoParameters(paths=[str(home / f"strain-{glitches}")], glitches=glitches)
    serve_catalog(settings, host, port, demo=demo)


def _watching(broker: Broker, folders: Sequence[Path]) -> AbstractContextManager[None]:
    if not folders:
        return nullcontext()
    from glitchscope.jobs.watch import watching

    return watching(broker, folders)


def _check_access(catalog: Catalog, host: str, port: int) -> None:
    settings = catalog.settings
    if not settings.signs_in:
        return
    with catalog.session.begin() as session:
        if settings.admin_password and not session.scalar(select(Account.id).limit(1)):
            accounts.add(session, "admin", "admin", settings.admin_password)
        if settings.proxy_secret or accounts.anyone_can_sign_in(session):
            return
    why = (
        "GLITCHSCOPE_SIGN_IN is set"
        if is_loopback(host)
        else f"--host {host} is not a loopback address"
    )
    raise UserError(
        f"{why}, so users must sign in, but there is no account. Make one with `glitchscope "
        "account add NAME --role admin`, or set GLITCHSCOPE_PROXY_SECRET for single sign-on. "
        f"Or keep to loopback, and reach it with `ssh -L {port}:localhost:{port}`."
    )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise UserError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port."
        ) from error
    # Connections inherit this. Without it, each answer on a kept-alive one waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
