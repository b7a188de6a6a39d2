"""Take labels or hveto's results from files, and say what came of it."""

from pathlib import Path

import typer

from glitchscope.catalog.migrate import open_catalog
from glitchscope.cli.services import read_settings
from glitchscope.errors import UserError
from glitchscope.export.hveto_results import read_results
from glitchscope.export.label_import import import_labels, read_labels
from glitchscope.export.witnesses import import_rounds
from glitchscope.processes import local_user

PROBLEMS_SHOWN = 20
_DRY_RUN = "This was a dry run: nothing was changed."


def labels_from(path: Path, overwrite: bool, dry_run: bool, author: str | None) -> None:
    rows = read_labels(path)
    with open_catalog(read_settings()).session() as session:
        who = author or local_user()
        result = import_labels(session, rows, path.name, who, overwrite, dry_run)
        if result.event:
            session.commit()
    typer.echo(
        f"{result.rows:,} rows: {result.matched:,} matched, {result.unmatched:,} unmatched, "
        f"{result.blank:,} with no label" + f", {result.invalid:,} invalid" * bool(result.invalid)
    )
    typer.echo(
        f"Of those matched: {result.labelled:,} labelled ({result.overwritten:,} overwritten), "
        f"{result.unchanged:,} unchanged, {result.conflicting:,} conflicting"
    )
    for name, count in result.families.items():
        typer.echo(f"{count:>9,}  {name}")
    for problem in result.problems[:PROBLEMS_SHOWN]:
        typer.echo(f"Line {problem.line}: {problem.reason}")
    if (more := result.invalid + result.unmatched + result.conflicting - PROBLEMS_SHOWN) > 0:
        typer.echo(f"{more:,} more rows were left out.")
    if result.conflicting and not overwrite:
        typer.echo("The labels that were here have been kept. --overwrite replaces them.")
    if not result.matched and result.rows > result.blank:
        raise UserError(f"No row of {path} could be used. Run the same data here first.")
    if dry_run:
        typer.echo(_DRY_RUN)
    elif result.event:
        typer.echo(f"This is label event {result.event}, which the page's history can undo.")


def witnesses_from(paths: list[Path], overwrite: bool, dry_run: bool) -> None:
    rounds, skipped = read_results([(str(path), path) for path in paths])
    with open_catalog(read_settings()).session() as session:
        result = import_rounds(session, rounds, skipped, overwrite)
        if result.added and not dry_run:
            session.commit()
    for each in result.rounds:
        typer.echo(f"{each.ifo} round {each.round}: {each.glitches:,} glitches, {each.channel}")
    for file in result.skipped:
        typer.echo(f"Skipped: {file.path} {file.reason}.")
    typer.echo(f"{result.added:,} glitches got a witness; {result.unchanged:,} had it already.")
    if result.conflicting:
        typer.echo(f"{result.conflicting:,} keep an earlier witness. --overwrite replaces it.")
    if dry_run:
        typer.echo(_DRY_RUN)
