"""Turn a table's cells into numbers, with decimal commas or points and with grouped digits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MARKS = {".": ",", ",": "."}  # a decimal mark, and the one that groups digits beside it


class DoubtfulNumberError(ValueError):
    """A cell such as 1,234 is a thousand times more or less, and the table does not say which."""

    def __init__(self, column: str, row: int) -> None:
        self.column, self.row = column, row


def parse_numbers(
    columns: dict[str, pa.ChunkedArray], semicolons: bool
) -> dict[str, NDArray[np.float64]]:
    """Return the nearest float to each cell of text, or NaN for one that is no number."""
    try:
        return {name: _floats(cells) for name, cells in columns.items()}
    except pa.ArrowInvalid:
        readings = {name: _readings(cells) for name, cells in columns.items()}
    # The cells that can be read in only one way show which mark the table uses.
    shown = {
        mark
        for mark, other in _MARKS.items()
        if any((~np.isnan(r[mark]) & np.isnan(r[other])).any() for r in readings.values())
    }
    numbers = {}
    for name, reading in readings.items():
        point, comma = reading["."], reading[","]
        doubtful = ~np.isnan(point) & ~np.isnan(comma) & (point != comma)
        has_comma = doubtful & (np.abs(comma) < np.abs(point))
        if has_comma.any() and len(shown) != 1 and not semicolons:
            raise DoubtfulNumberError(name, int(has_comma.argmax()))
        by_comma = np.isnan(point) | (has_comma & semicolons) | (doubtful & (shown == {","}))
        numbers[name] = np.where(by_comma, comma, point)
    return numbers


def _readings(cells: pa.ChunkedArray) -> dict[str, NDArray[np.float64]]:
    """Read every cell with each decimal mark."""
    cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\N{MINUS SIGN}", "-")
    cells = pc.replace_substring_regex(cells, r"^(?i:GPS)[\s:=]*|^'", "")
    readings = {}
    for mark, other in _MARKS.items():
        group = rf"[{other} '\x{{2019}}]"
        grouped = pc.match_substring_regex(
            cells, rf"^[+-]?[1-9]\d?\d?({group}\d\d\d)+([{mark}]\d*)?$"
        )
        plain = pc.if_else(grouped, pc.replace_substring_regex(cells, group, ""), cells)
        unmarked = pc.invert(pc.match_substring(plain, other))
        plain = pc.replace_substring(plain, mark, ".")
        valid = pc.and_(unmarked, pc.match_substring_regex(plain, _PLAIN))
        readings[mark] = _floats(pc.if_else(valid, plain, None))
    return readings


def _floats(cells: pa.ChunkedArray) -> NDArray[np.float64]:
    return np.asarray(pc.cast(cells, pa.float64()).to_numpy(), np.float64)
