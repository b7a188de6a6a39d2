"""Parquet and HDF5, in the forms that both pandas and gwpy's `EventTable` read."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glitchscope.export.tables import COLUMNS, Batch, latent_names

_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
_CHUNK_BYTES = 2**19  # within HDF5's chunk cache, so that no chunk is compressed twice


def write_binary(
    file: IO[bytes],
    batches: Iterator[Batch],
    dimensions: int,
    file_format: str,
    scratch: Path | None,
) -> int:
    """Both formats state the width of text before the rows, so the rows wait in `scratch`."""
    schema = pa.schema(
        [(column.name, _TYPES[column.kind]) for column in COLUMNS]
        + [(name, pa.float32()) for name in latent_names(dimensions)]
    )
    widths = {column.name: 1 for column in COLUMNS if column.kind is str}
    count = 0
    with TemporaryFile(dir=scratch) as spool:
        with pa.ipc.new_stream(spool, schema) as writer:
            for batch in batches:
                rows = _to_arrow(batch, schema)
                for name, width in widths.items():
                    widths[name] = max(width, pc.max(pc.binary_length(rows[name])).as_py())
                writer.write_batch(rows)
                count += len(rows)
        spool.seek(0)
        reader = pa.ipc.open_stream(spool)
        if file_format == "parquet":
            _write_parquet(file, reader, widths)
        else:
            _write_hdf5(file, reader, widths, count, dimensions)
    return count


def _to_arrow(batch: Batch, schema: Any) -> Any:
    arrays = []
    for column, values in zip(COLUMNS, batch.columns, strict=True):
        array = pa.array(values, _TYPES[column.kind])
        # gwpy would read a null as the word "None".
        arrays.append(array.fill_null("") if column.kind is str else array)
    return pa.record_batch([*arrays, *np.ascontiguousarray(batch.latents.T)], schema=schema)


def _write_parquet(file: IO[bytes], reader: Any, widths: dict[str, int]) -> None:
    lengths = {f"table::len::{name}": str(width) for name, width in widths.items()}  # for astropy
    with pq.ParquetWriter(file, reader.schema.with_metadata(lengths)) as writer:
        for rows in reader:
            writer.write_batch(rows)


def _write_hdf5(
    file: IO[bytes], reader: Any, widths: dict[str, int], count: int, dimensions: int
) -> None:
    """HDF5 has no null: an integer that can be missing is a float, which can be NaN."""
    dtype = np.dtype(
        [
            (c.name, h5py.string_dtype("utf-8", widths[c.name]))
            if c.kind is str
            else (c.name, float if c.optional else c.kind)
            for c in COLUMNS
        ]
    )
    with h5py.File(file, "w") as hdf:
        table = _dataset(hdf, "glitches", (count,), dtype)
        if dimensions:  # apart, since the columns of one table must be described in 64 kB
            latents = _dataset(hdf, "latents", (count, dimensions), np.dtype("<f4"))
        done = 0
        for rows in reader:
            block = np.empty(len(rows), dtype)
            for column in COLUMNS:
                values = rows[column.name]
                values = values.cast(pa.binary()) if column.kind is str else values
                block[column.name] = values.to_numpy(zero_copy_only=False)
            table[done : done + len(rows)] = block
            if dimensions:
                latents[done : done + len(rows)] = np.stack(rows.columns[len(COLUMNS) :], 1)
            done += len(rows)


def _dataset(hdf: Any, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    if not shape[0]:
        return hdf.create_dataset(name, shape, dtype)
    rows = min(shape[0], max(1, _CHUNK_BYTES // (dtype.itemsize * int(np.prod(shape[1:])))))
    return hdf.create_dataset(
        name, shape, dtype, chunks=(rows, *shape[1:]), compression=1, shuffle=True
    )
