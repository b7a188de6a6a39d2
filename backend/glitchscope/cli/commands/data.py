"""Commands that take in data."""

from pathlib import Path
from typing import Annotated, Any

import typer

from glitchscope.cli.options import with_options
from glitchscope.parameters.data import InputParameters, RunParameters

app = typer.Typer()


@app.command()
@with_options(RunParameters, exclude=(*InputParameters.model_fields, "trigger_cuts"))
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
