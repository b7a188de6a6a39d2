"""Write the catalog to a file."""

import csv
from dataclasses import fields
from pathlib import Path

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import current_run, find_run
from glitchscope.catalog.tables import Trigger
from glitchscope.errors import UserError
from glitchscope.runs.records import GlitchRecord, records, select_glitches
from glitchscope.runs.views import RunViews

DELIMITERS = {"csv": ",", "tsv": "\t"}


def export(catalog: Catalog, path: Path, file_format: str | None, run_id: int | None) -> int:
    """Write every glitch, or those of one run, and return how many there were."""
    file_format = (file_format or path.suffix.removeprefix(".")).lower()
    if file_format not in DELIMITERS:
        choices = " or ".join(DELIMITERS)
        raise UserError(f"Cannot write {path} as {file_format!r}: the format must be {choices}.")
    columns = [field.name for field in fields(GlitchRecord)]
    count = 0
    with catalog.session() as session:
        run = current_run(session) if run_id is None else find_run(session, run_id)
        view = RunViews(catalog).view(session, run) if run else None
        wanted = Trigger.dataset_id == run.dataset_id if run and run_id else Trigger.listed
        query = select_glitches().where(wanted).order_by(Trigger.time, Trigger.glitch_id)
        try:
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file, delimiter=DELIMITERS[file_format])
                writer.writerow(columns)
                for record in records(session, query, view):
                    writer.writerow(map(_cell, vars(record).values()))
                    count += 1
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error
    return count


def _cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
