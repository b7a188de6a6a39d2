"""Commands that trade files with other tools."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Number = float | None
DryRun = Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")]


@app.command()
def export(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write, or a folder or .zip.")
    ],
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="Tables: csv, tsv, parquet, hdf5 (.h5). Segments: segwizard (.txt), ligolw "
            "(.xml), dqsegdb (.json). Also hveto, and report (.html, or with its figures a "
            "folder). By default it follows the file's ending.",
        ),
    ] = None,
    run: Annotated[int | None, typer.Option(help="Only this run's glitches.")] = None,
    family: Annotated[
        list[str] | None, typer.Option(help="Only glitches with this label; may be repeated.")
    ] = None,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Only those with no label, or one of --family.")
    ] = False,
    cluster: Annotated[
        list[int] | None, typer.Option(help="Only glitches in this cluster; may be repeated.")
    ] = None,
    ids: Annotated[
        list[int] | None, typer.Option("--id", help="Only this glitch; may be repeated.")
    ] = None,
    ifo: Annotated[str | None, typer.Option(help="Only this detector, such as K1.")] = None,
    start: Annotated[str | None, typer.Option(help="From this GPS time or date.")] = None,
    end: Annotated[str | None, typer.Option(help="Up to this GPS time or date.")] = None,
    snr_min: Annotated[Number, typer.Option(help="Least SNR.")] = None,
    snr_max: Annotated[Number, typer.Option(help="Greatest SNR.")] = None,
    frequency_min: Annotated[Number, typer.Option(help="Lowest peak frequency, in Hz.")] = None,
    frequency_max: Annotated[Number, typer.Option(help="Highest peak frequency, in Hz.")] = None,
    latents: Annotated[bool, typer.Option("--latents", help="Tables: add the latents.")] = False,
    padding: Annotated[
        Number, typer.Option(help="Segments: seconds added on each side. [default: 0.1]")
    ] = None,
    before: Annotated[Number, typer.Option(help="Segments: the padding before a glitch.")] = None,
    after: Annotated[Number, typer.Option(help="Segments: the padding after a glitch.")] = None,
    around: Annotated[
        str | None,
        typer.Option(help="Segments: pad a glitch's `extent`, or its `peak`. [default: extent]"),
    ] = None,
    whole_seconds: Annotated[
        bool, typer.Option("--whole-seconds", help="Segments: round outward to whole seconds.")
    ] = False,
) -> None:
    """Write the catalog, or part of it, as a table, segments, an hveto bundle or a report."""
    from glitchscope.cli.exporting import export_to
    from glitchscope.export.options import Padding
    from glitchscope.runs.selection import Selection

    selection = Selection(
        run=run,
        family=family or [],
        unlabelled=unlabelled,
        cluster=cluster or [],
        ids=ids or None,
        ifo=ifo,
        start=start,
        end=end,
        snr_min=snr_min,
        snr_max=snr_max,
        frequency_min=frequency_min,
        frequency_max=frequency_max,
    )
    shape = {
        "before": padding if before is None else before,
        "after": padding if after is None else after,
        "around": around,
        "whole_seconds": whole_seconds or None,
    }
    given = Padding.model_validate({k: v for k, v in shape.items() if v is not None})
    export_to(output.expanduser(), file_format, selection, latents, given)


@app.command()
def import_labels(
    file: Annotated[Path, typer.Argument(help="A table with `label`, and `time` or `source_id`.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace labels that differ.")
    ] = False,
    dry_run: DryRun = False,
    author: Annotated[str | None, typer.Option(help="Whose change it is. [default: you]")] = None,
) -> None:
    """Label glitches from a table, such as another installation's export."""
    from glitchscope.cli.importing import labels_from

    labels_from(file.expanduser(), overwrite, dry_run, author)


@app.command()
def import_hveto(
    paths: Annotated[
        list[Path], typer.Argument(help="hveto's output folder, a zip of it, or its files.")
    ],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace witnesses that differ.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Record the auxiliary channel with which hveto vetoed each glitch."""
    from glitchscope.cli.importing import witnesses_from

    witnesses_from([path.expanduser() for path in paths], overwrite, dry_run)
