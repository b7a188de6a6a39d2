"""Commands that trade files with other tools."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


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
