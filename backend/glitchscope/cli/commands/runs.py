"""Commands that work on runs."""

from typing import Annotated, Any

import typer

from glitchscope.cli.options import with_options
from glitchscope.parameters.learning import CutParameters, RetrainParameters

app = typer.Typer()


@app.command()
@with_options(RetrainParameters)
def retrain(
    learn_all: Annotated[
        bool, typer.Option("--learn-all", help="Drop the current run's --learn cuts.")
    ] = False,
    **given: Any,
) -> None:
    """Learn the current run's glitches again.

    Options that are left out keep the current run's values.
    """
    from glitchscope.cli.run import run_retraining

    run_retraining(dict.fromkeys(CutParameters.model_fields if learn_all else ()) | given)


@app.command()
def runs(
    use: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, help="Make this run current.")
    ] = None,
    delete: Annotated[
        int | None,
        typer.Option(min=1, max=2**31 - 1, help="Free this run's disk space. Labels stay."),
    ] = None,
) -> None:
    """List the runs, go back to one, or delete one."""
    from glitchscope.cli.runs import manage_runs

    manage_runs(use, delete)
