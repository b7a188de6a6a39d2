"""Commands that take in data."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from glitchscope.cli.options import with_options
from glitchscope.errors import UserError
from glitchscope.parameters.data import InputParameters, RunParameters

app = typer.Typer()

_OWN = ("paths", "triggers", "segments", "flags", "channels", "trigger_cuts")
Paths = Annotated[
    list[str] | None,
    typer.Argument(
        help="Files or folders of strain or triggers, lists of frames or, for `run`, images.",
        show_default=False,
    ),
]
Triggers = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH",
        help="A file or folder of triggers to take in place of the search, or the images' "
        "metadata table. It may be repeated.",
    ),
]
Segments = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="A segment list that restricts the analysis."),
]
Flags = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="The flag to use, of a list with several.")
]
Channels = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="The channel to read; repeat it for each detector."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only say what would be taken, skipped and downloaded.")
]


@app.command()
@with_options(RunParameters, exclude=_OWN)
def run(
    paths: Paths = None,
    triggers: Triggers = None,
    segments: Segments = None,
    flag: Flags = None,
    channel: Channels = None,
    dry_run: DryRun = False,
    **given: Any,
) -> None:
    """Find, draw, map and cluster the glitches in some data.

    The same command again resumes an interrupted run. The paper's analysis is
    `glitchscope run --gwosc K1 --observing-run O3GK --recipe paper`.
    """
    parameters = RunParameters.resolve(given | _inputs(paths, triggers, segments, flag, channel))
    from glitchscope.cli.intake import take_in

    take_in(parameters, dry_run)


@app.command()
@with_options(InputParameters, exclude=_OWN)
def update(
    paths: Paths = None,
    triggers: Triggers = None,
    segments: Segments = None,
    flag: Flags = None,
    channel: Channels = None,
    dry_run: DryRun = False,
    **given: Any,
) -> None:
    """Add new strain or triggers to the current run, without retraining.

    The run's own settings apply, and time that it has analysed is left alone.
    """
    parameters = InputParameters(**given, **_inputs(paths, triggers, segments, flag, channel))
    from glitchscope.cli.intake import take_in

    take_in(parameters, dry_run)


def _inputs(*lists: list[str] | None) -> dict[str, Any]:
    paths, triggers, segments, flags, channels = (names or [] for names in lists)
    files = {"paths": paths, "triggers": triggers, "segments": segments}
    absolute = {name: list(map(_absolute, texts)) for name, texts in files.items()}
    return absolute | {"flags": flags, "channels": channels}


def _absolute(text: str) -> str:
    if "://" in text:
        raise UserError(f"{text} is a URL. Download it first or, for open data, use --gwosc.")
    if not text:  # an unset variable in a script, and not the working folder
        raise UserError("A path is empty. Give the name of a file or a folder.")
    path = Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib's raises on an unknown user)
    # A link to a file keeps its own name, which tells the format.
    return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)
