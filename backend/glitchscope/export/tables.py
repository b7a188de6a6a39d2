"""Glitches as CSV, TSV, Parquet or HDF5. Memory holds one batch of rows at a time."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import IO, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import dataset_ids
from glitchscope.catalog.tables import Embedding, Run, Trigger
from glitchscope.errors import ConflictError
from glitchscope.export.names import guard
from glitchscope.export.options import TableFormat
from glitchscope.export.scope import check_names, run_of
from glitchscope.runs.records import GlitchRecord, selected
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews

BATCH = 5000


@dataclass(frozen=True)
class Column:
    name: str
    kind: type
    optional: bool


@dataclass(frozen=True)
class Batch:
    columns: list[tuple[Any, ...]]  # in the order of COLUMNS
    latents: NDArray[np.float32]  # (rows, dimensions): NaN for a glitch that has none


def _columns() -> Iterator[Column]:
    hints = get_type_hints(GlitchRecord)
    for field in fields(GlitchRecord):
        kinds = get_args(hints[field.name]) or (hints[field.name],)
        yield Column(field.name, kinds[0], type(None) in kinds)


COLUMNS = list(_columns())


def latent_names(dimensions: int) -> list[str]:
    return [f"latent_{index}" for index in range(dimensions)]


def write_table(
    file: IO[bytes],
    session: Session,
    views: RunViews,
    selection: Selection,
    file_format: TableFormat,
    latents: bool = False,
    scratch: Path | None = None,
) -> int:
    """Write a selection in time order, and return how many glitches it has."""
    check_names(session, selection)
    run = run_of(session, selection)
    if latents and (run is None or run.model is None):
        raise ConflictError("There are no latents to export: this run has no trained model.")
    dimensions: int = run.parameters["latent_size"] if run and latents else 0

    def batches() -> Iterator[Batch]:
        row = attrgetter(*(column.name for column in COLUMNS))
        records = selected(session, views, selection)
        while chunk := list(islice(records, BATCH)):
            values = np.full((len(chunk), dimensions), np.nan, np.float32)
            if run and latents:
                _fill_latents(session, run, [record.id for record in chunk], values)
            yield Batch(list(zip(*map(row, chunk), strict=True)), values)

    if file_format in ("csv", "tsv"):
        return _write_text(file, batches(), dimensions, "," if file_format == "csv" else "\t")
    from glitchscope.export.binary import write_binary  # pyarrow and h5py are slow to load

    return write_binary(file, batches(), dimensions, file_format, scratch)


def _fill_latents(session: Session, run: Run, ids: list[int], out: NDArray[np.float32]) -> None:
    # Two lookups by key. Given a join, SQLite reads all of the model's latents for each batch.
    datasets = dataset_ids(session, run)
    row_of = {glitch_id: row for row, glitch_id in enumerate(ids)}
    connection = session.connection()
    triggers = select(Trigger.id, Trigger.glitch_id, Trigger.dataset_id)
    rows = {
        trigger: row_of[glitch]
        for trigger, glitch, dataset in connection.execute(
            triggers.where(Trigger.glitch_id.in_(ids))
        )
        if glitch and dataset in datasets
    }
    query = select(Embedding.trigger_id, Embedding.latent).filter_by(model_id=run.model_id)
    for trigger, latent in connection.execute(query.where(Embedding.trigger_id.in_(rows))):
        out[rows[trigger]] = np.frombuffer(latent, "<f4")


def _write_text(file: IO[bytes], batches: Iterator[Batch], dimensions: int, delimiter: str) -> int:
    """Numbers are written with the fewest digits that give the same float back."""

    def write(rows: Any) -> None:
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=delimiter).writerows(rows)
        file.write(text.getvalue().encode())

    write([[column.name for column in COLUMNS] + latent_names(dimensions)])
    count = 0
    for batch in batches:
        cells = [
            [text and guard(text) for text in values] if column.kind is str else values
            for column, values in zip(COLUMNS, batch.columns, strict=True)
        ]
        latents = (np.where(np.isnan(z), "", z.astype(str)).tolist() for z in batch.latents.T)
        write(zip(*cells, *latents, strict=True))
        count += len(batch.latents)
    return count
