"""Read the tables of a LIGO_LW document, old or new, gzipped or not."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glitchscope.files.opening import check_size, open_unzipped

MOST_BYTES = 512 * 2**20  # the library keeps an object for every cell


def is_xml(path: Path) -> bool:
    with open_unzipped(path) as file:
        start: bytes = file.read(256)
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def read_tables(path: Path, names: Collection[str]) -> dict[str, pd.DataFrame]:
    """Return those of the named tables that a document has. Call it inside `reading`."""
    from gwpy.io.ligolw import read_ligolw  # it turns the old `ilwd:char` ids into integers

    check_size(path, MOST_BYTES, "XML")
    with path.open("rb") as file:  # given a name, gwpy would fetch one that looks like a URL
        document = read_ligolw(file)
    found: dict[str, list[pd.DataFrame]] = {}
    for table in document.getElementsByTagName("Table"):
        if table.Name in names:
            columns = {name: [getattr(row, name) for row in table] for name in table.columnnames}
            found.setdefault(str(table.Name), []).append(pd.DataFrame(columns))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def gps_column(rows: pd.DataFrame, name: str) -> NDArray[np.float64]:
    """Join a column of whole seconds to its nanoseconds, which some writers leave out."""
    nanoseconds = rows[f"{name}_ns"].astype(float).fillna(0) if f"{name}_ns" in rows else 0
    return np.asarray(rows[name].astype(float) + nanoseconds / 1e9, np.float64)
