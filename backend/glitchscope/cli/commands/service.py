"""Commands that run and look after a server."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from glitchscope.errors import UserError

app = typer.Typer()

Host = Annotated[
    str, typer.Option(help="The address to listen on. Any but loopback requires sign-in.")
]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    watch: Annotated[
        list[Path] | None,
        typer.Option(
            envvar="GLITCHSCOPE_WATCH",
            metavar="FOLDER",
            help="Add the strain that arrives in this folder to the current run. Repeatable.",
        ),
    ] = None,
) -> None:
    """Serve the page and the API.

    A worker runs beside them, unless GLITCHSCOPE_BROKER_URL is set.
    """
    from glitchscope.cli.serve import serve_catalog
    from glitchscope.cli.services import read_settings

    serve_catalog(read_settings(), host, port, watch or ())


@app.command()
def demo(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    glitches: Annotated[int, typer.Option(help="How many glitches to simulate.")] = 1600,
) -> None:
    """Serve, and run the pipeline on simulated strain.

    Its data goes in the folder `demo` in GLITCHSCOPE_HOME, apart from your own.
    """
    from glitchscope.cli.serve import serve_demo

    serve_demo(host, port, glitches)


class Queue(StrEnum):
    CPU = "cpu"
    GPU = "gpu"
    QUICK = "quick"


@app.command()
def worker(
    queue: Annotated[
        list[Queue] | None,
        typer.Option(
            help="Take only this queue: gpu (training), quick (single scans, previews and small "
            "updates), or cpu (the rest, and quick too)."
        ),
    ] = None,
) -> None:
    """Take jobs from a shared deployment's broker."""
    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings
    from glitchscope.jobs.broker import Broker
    from glitchscope_worker.runtime.worker import work

    work(Broker(open_catalog(read_settings())), {name.value for name in queue or ()})


@app.command()
def health(
    worker: Annotated[
        bool, typer.Option("--worker", help="Also fail unless this host has a live worker.")
    ] = False,
) -> None:
    """Check the database and the broker, and list the workers."""
    import socket

    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings
    from glitchscope.jobs.broker import Broker
    from glitchscope.jobs.workers import live_workers

    catalog = open_catalog(read_settings())
    typer.echo(f"The database, {catalog.engine.dialect.name}, is up.")
    with catalog.session() as session:
        workers = live_workers(session)
    for row in workers:
        state = "busy" if row.tasks else "idle"
        typer.echo(
            f"Worker {row.name}: {row.device or 'starting'}; {'+'.join(row.queues)}; {state}."
        )
    if not Broker(catalog).is_up():
        raise UserError("The broker is not answering. Check GLITCHSCOPE_BROKER_URL.")
    typer.echo(f"The broker is up, with {len(workers)} worker{'s' * (len(workers) != 1)}.")
    if worker and not any(row.name.startswith(f"{socket.gethostname()}:") for row in workers):
        raise UserError("No worker on this host has been heard from lately.")


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder to write.")]) -> None:
    """Copy the catalog, labels, accounts, scans and models. The server can keep running."""
    from glitchscope.backup.saving import back_up
    from glitchscope.catalog.database import CATALOG_FILE
    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings

    settings = read_settings()
    if not (settings.database_url or (settings.home / CATALOG_FILE).exists()):
        raise UserError(
            f"There is no catalog in {settings.home} to back up. "
            "Set GLITCHSCOPE_HOME, and GLITCHSCOPE_DATABASE_URL if you use it."
        )
    manifest = back_up(open_catalog(settings), folder)
    typer.echo(f"Wrote {len(manifest.files):,} files, {manifest.bytes / 1e6:,.1f} MB, to {folder}.")


@app.command()
def restore(folder: Annotated[Path, typer.Argument(help="What `backup` wrote.")]) -> None:
    """Fill a new home and database from a backup, of SQLite or of PostgreSQL."""
    from glitchscope.backup import restoring
    from glitchscope.cli.services import read_settings

    settings = read_settings()
    manifest = restoring.restore(folder, settings)
    typer.echo(f"Restored the backup of {manifest.created} into {settings.home}.")
