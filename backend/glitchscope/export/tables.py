"""Glitches as CSV, TSV, Parquet or HDF5. Memory holds one batch of rows at a time."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from glitchscope.errors import ConflictError
from glitchscope.export.names import guard
from glitchscope.export.options import TableFormat
from glitchscope.export.scope import check_names, run_of
from glitchscope.runs.records import GlitchRecord, selected_rows
from glitchscope.runs.selection import Selection
from glitchscope.runs.views import RunViews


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
    points = views.points(session, run) if run and latents else None
    dimensions = points.latent.shape[1] if points else 0

    def batches() -> Iterator[Batch]:
        for rows in selected_rows(session, views, selection):
            columns = list(zip(*rows, strict=True))
            values = np.full((len(rows), dimensions), np.nan, np.float32)
            if points:
                places = points.index(np.array(columns[0]))
                values[places >= 0] = points.latent[places[places >= 0]]
            yield Batch(columns, values)

    if file_format in ("csv", "tsv"):
        return _write_text(file, batches(), dimensions, "," if file_format == "csv" else "\t")
    from glitchscope.export.binary import write_binary  # pyarrow and h5py are slow to load

    return write_binary(file, batches(), dimensions, file_format, scratch)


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
