"""Commands that work on runs."""

from typing import Any

import typer

from glitchscope.cli.options import with_options
from glitchscope.parameters.learning import RetrainParameters

app = typer.Typer()


@app.command()
@with_options(RetrainParameters)
def retrain(**given: Any) -> None:
    """Learn the current run's glitches again.

    Options that are left out keep the current run's values.
    """
    from glitchscope.cli.run import run_retraining

    run_retraining(given)
