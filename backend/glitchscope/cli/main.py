"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from glitchscope.cli.options import option_name, with_options
from glitchscope.errors import UserError, describe_invalid
from glitchscope.parameters import RetrainParameters, RunParameters

app = typer.Typer(
    help="Find the glitches in gravitational-wave strain, and sort them into families.",
    epilog="Data is kept in GLITCHSCOPE_HOME, which is ~/.glitchscope unless set.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]


@app.command()
@with_options(RunParameters, exclude=("paths", "channels"))
def run(
    paths: Annotated[
        list[Path], typer.Argument(help="Files or folders of strain or Gravity Spy images.")
    ],
    channel: Annotated[
        list[str] | None, typer.Option(help="The channel to read; repeat it for each detector.")
    ] = None,
    **given: Any,
) -> None:
    """Find, draw, map and cluster the glitches in some data.

    The same command again resumes an interrupted run.
    """
    inputs = {
        "paths": [str(path.expanduser().resolve()) for path in paths],
        "channels": channel or [],
    }
    parameters = RunParameters.resolve(given | inputs)
    from glitchscope.cli.run import run_pipeline

    run_pipeline(parameters)


@app.command()
@with_options(RetrainParameters)
def retrain(**given: Any) -> None:
    """Learn the current run's glitches again.

    Options that are left out keep the current run's values.
    """
    from glitchscope.cli.run import run_retraining

    run_retraining(given)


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
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    file_format: Annotated[
        str | None, typer.Option("--format", help="csv or tsv; by default, the file's ending.")
    ] = None,
    run: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, help="Write only this run's glitches.")
    ] = None,
) -> None:
    """Write the catalog as a table, with the current run's clusters."""
    from glitchscope import export
    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings

    count = export.export(open_catalog(read_settings()), output, file_format, run)
    typer.echo(f"Wrote {count:,} glitches to {output}", err=True)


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


def main() -> None:
    """Run a command, and report a mistake in one line."""
    try:
        sys.exit(app(None if sys.argv[1:] else ["--help"], standalone_mode=False))
    except ValidationError as error:
        message, status = describe_invalid(error.errors(), option_name), 2
    except typer.TyperException as error:
        message, status = error.format_message(), 2
    except UserError as error:
        message, status = str(error), 1
    typer.echo(f"Error: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
