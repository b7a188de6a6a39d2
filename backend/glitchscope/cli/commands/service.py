"""Commands that run and look after a server."""

from typing import Annotated

import typer

from glitchscope.errors import UserError

app = typer.Typer()

Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@app.command()
def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the page and the API.

    A worker runs beside them, unless GLITCHSCOPE_BROKER_URL is set.
    """
    from glitchscope.cli.serve import serve_catalog
    from glitchscope.cli.services import read_settings

    serve_catalog(read_settings(), host, port)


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


@app.command()
def worker(
    queue: Annotated[
        list[str] | None,
        typer.Option(help="Take only this queue: gpu (training) or cpu (the rest)."),
    ] = None,
) -> None:
    """Take jobs from a shared deployment's broker."""
    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings
    from glitchscope.jobs.broker import QUEUES, Broker
    from glitchscope_worker.runtime.worker import work

    if unknown := set(queue or ()) - set(QUEUES):
        raise UserError(f"--queue: There is no queue {unknown.pop()!r}; choose cpu or gpu.")
    work(Broker(open_catalog(read_settings())), tuple(queue or QUEUES))
