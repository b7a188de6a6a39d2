"""Write an export to a path, and say what is in it."""

import gzip
from pathlib import Path
from typing import cast, get_args

import typer
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.cli.services import read_settings
from glitchscope.errors import UserError
from glitchscope.export.flag_files import flag_files
from glitchscope.export.flags import make_flags
from glitchscope.export.hveto import make_bundle
from glitchscope.export.options import ENDINGS, Padding, SegmentFormat, TableFormat
from glitchscope.export.outcomes import NOTICE, FlagSummary
from glitchscope.export.output import replacing, save_files
from glitchscope.export.tables import write_table
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews

FAMILIES_SHOWN = 10


def export_to(
    path: Path, asked: str | None, selection: Selection, latents: bool, padding: Padding
) -> None:
    file_format = _format(path, asked)
    is_table, is_flag = (file_format in get_args(kind) for kind in (TableFormat, SegmentFormat))
    if latents and not is_table:
        raise UserError(f"--latents is for tables, and {path} would be {file_format}.")
    if padding.model_fields_set and not is_flag:
        raise UserError(f"Padding is for segments, and {path} would be {file_format}.")
    catalog = open_catalog(read_settings())
    views = RunViews(catalog)
    with catalog.session() as session:
        if is_table:
            with replacing(path) as file:
                kind = cast(TableFormat, file_format)
                count = write_table(file, session, views, selection, kind, latents, catalog.home)
            _say(f"Wrote {count:,} glitches to {path}")
        elif is_flag:
            _segments(session, views, selection, path, cast(SegmentFormat, file_format), padding)
        elif file_format == "hveto":
            _bundle(session, views, selection, path)
        else:
            _report(session, catalog, views, selection, path)


def _format(path: Path, asked: str | None) -> str:
    """A format may also be asked for by its ending, such as `h5`."""
    word = f".{asked.lower().lstrip('.')}" if asked else path.name.lower()
    for name, endings in ENDINGS.items():
        if word.endswith(endings) or (asked and word == f".{name}"):
            return name
    *most, last = ENDINGS
    problem = f"as {asked!r}: the format must be" if asked else "by its ending: give --format"
    raise UserError(f"Cannot write {path} {problem} {', '.join(most)} or {last}.")


def _segments(
    session: Session,
    views: RunViews,
    selection: Selection,
    path: Path,
    file_format: SegmentFormat,
    padding: Padding,
) -> None:
    flags, summaries = zip(*make_flags(session, views, selection, padding), strict=True)
    files = flag_files(list(flags), file_format)
    if path.suffix.lower() == ".zip" or path.is_dir():
        save_files(files, path)
    elif len(files) > 1:
        ifos = " and ".join(summary.ifo for summary in summaries)
        raise UserError(
            f"A {file_format} file holds one detector, and these glitches are in {ifos}. "
            f"Choose one with --ifo, or write a .xml, or a .zip with --format {file_format}."
        )
    else:
        (content,) = files.values()
        with replacing(path) as file:
            file.write(gzip.compress(content) if path.suffix.lower() == ".gz" else content)
    for summary in summaries:
        _describe_flag(summary)
    _say(NOTICE)
    _say(f"Wrote {sum(summary.segments for summary in summaries):,} segments to {path}")


def _describe_flag(flag: FlagSummary) -> None:
    _say(f"{flag.name}, around {flag.selected:,} glitches")
    known = f"{flag.known_seconds:,.1f} s" + ", partly inferred from triggers" * flag.known_assumed
    _say(f"  Dead time   {flag.dead_time:7.2%}  {flag.active_seconds:,.1f} s of {known}")
    _say(
        f"  Efficiency  {flag.efficiency:7.2%}  {flag.flagged:,} of all {flag.glitches:,} "
        f"glitches, {flag.efficiency_over_dead_time:,.1f} times the dead time"
    )
    for family in flag.families[:FAMILIES_SHOWN]:
        name = f"labelled “{family.name}”" if family.name else "with no label"
        _say(f"{family.efficiency:21.2%}  {family.flagged:,} of {family.glitches:,} {name}")


def _bundle(session: Session, views: RunViews, selection: Selection, path: Path) -> None:
    if _is_one_file(path):
        raise UserError(f"An hveto bundle is several files. Give a folder or a .zip, not {path}.")
    files, analyses = make_bundle(session, views, selection)
    save_files(files, path)
    for analysis in analyses:
        _say(f"{analysis.ifo}: {analysis.triggers:,} triggers in {analysis.trigger_file}")
    _say(f"Wrote the bundle to {path}. Its README.txt says how to run hveto.")


def _report(
    session: Session, catalog: Catalog, views: RunViews, selection: Selection, path: Path
) -> None:
    from glitchscope.export.report.document import PAGE, make_report

    alone = _is_one_file(path)
    files = make_report(session, catalog, views, selection, with_figures=not alone)
    if alone:
        with replacing(path) as file:
            file.write(files[PAGE])
    else:
        save_files(files, path)
    _say(f"Wrote the report{'' if alone else ' and its figures'} to {path}")


def _is_one_file(path: Path) -> bool:
    return any(path.name.lower().endswith(endings) for endings in ENDINGS.values())


def _say(text: str) -> None:
    typer.echo(text, err=True)  # the export itself may be going to /dev/stdout
