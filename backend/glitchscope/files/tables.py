"""Read a table by column name, as people save or type it: CSV, TSV, spaced text or Parquet."""

import reprlib
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.headings import Layout, find_layout, is_remark, simplified, split
from glitchscope.files.numbers import DoubtfulNumberError, parse_numbers
from glitchscope.files.opening import check_size, open_unzipped, short_lines

MOST_BYTES = 4 * 2**30
MOST_ROWS = 10_000_000
MOST_DATES = 50_000  # each takes a millisecond to read
_LINES_TO_HEADER = 200
_BATCH = 500  # rows: more outlive the garbage collector's quick passes, and take twice as long


@dataclass(frozen=True)
class Table:
    """The columns that were asked for and found, indexed by each row's line in the file.

    In `frame` a number is a float or NaN, and text is a string or missing. `unread` has, for each
    column of numbers, the text of the cells that are neither empty nor a number.
    """

    frame: pd.DataFrame
    unread: dict[str, "pd.Series[str]"]
    headed: bool = True


@dataclass(frozen=True)
class Columns:
    """What to read. `headings` has, for each of our names, those that a file may give it.

    Headings match whatever their case and separators, and an earlier one is preferred. A table
    must have one of `keys`. Columns not among `numbers` stay text, even "NA" and "007". Those that
    are also among `times` may hold dates, which become GPS seconds. If a table may have no header,
    `unheaded` names its columns, given their number; with `any_header` it also does so under a
    header that is not recognised.
    """

    headings: Mapping[str, Sequence[str]]
    keys: Collection[str]
    numbers: Collection[str] = ()
    times: Collection[str] = ()
    unheaded: Callable[[int], Sequence[str]] | None = None
    any_header: bool = False

    def places(self, path: Path, found: Sequence[str]) -> dict[str, int]:
        """Return where each of our columns is among a file's headings."""
        names, places = list(map(simplified, found)), {}
        for ours, headings in self.headings.items():
            if name := next((n for n in map(simplified, headings) if n in names), None):
                places[ours] = names.index(name)
                if names.count(name) > 1:
                    twice = found[places[ours]].strip()
                    raise UnreadableError(path, f"has two columns headed {twice!r}; remove one")
        if not places.keys() & set(self.keys):
            wanted = " or ".join(repr(self.headings[key][0]) for key in self.keys)
            raise UnreadableError(path, f"has no column headed {wanted}")
        return places


def read_table(path: Path, columns: Columns) -> Table:
    """Read a file, gzipped or not. Raise an `UnreadableError` if it is broken or ambiguous."""
    with reading(path):
        check_size(path, MOST_BYTES, "a table")
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return _read_parquet(path, columns)
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            raise UnreadableError(path, "is a workbook or an archive; save the table as CSV")
        with open_unzipped(path, "rt") as text:
            return _read_text(path, short_lines(path, text), columns)


def read_records(path: Path, records: Mapping[str, Any], columns: Columns) -> Table:
    """Make a table of arrays that another library read from `path`, such as an HDF5 dataset's."""
    found = list(records)
    places = columns.places(path, found)
    cells = {
        ours: pa.chunked_array([pa.array(records[found[place]])]) for ours, place in places.items()
    }
    return _table(path, cells, np.arange(len(next(iter(cells.values())))) + 1, columns)


def check_rows(path: Path, count: int) -> None:
    if count > MOST_ROWS:
        raise UnreadableError(path, f"has over {MOST_ROWS:,} rows, which is the limit; split it")


def _read_parquet(path: Path, columns: Columns) -> Table:
    with path.open("rb") as opened:
        file = pq.ParquetFile(opened)
        check_rows(path, file.metadata.num_rows)
        found = file.schema_arrow.names
        wanted = {ours: found[place] for ours, place in columns.places(path, found).items()}
        table = file.read(sorted(set(wanted.values())))
    cells = {ours: table[name] for ours, name in wanted.items()}
    return _table(path, cells, np.arange(len(table)) + 1, columns)


def _read_text(path: Path, text: Iterator[str], columns: Columns) -> Table:
    top = list(islice(text, _LINES_TO_HEADER))
    if not any(line.strip() for line in top):
        raise UnreadableError(path, "is empty")
    known = {simplified(name) for names in columns.headings.values() for name in names}
    keys = {simplified(name) for key in columns.keys for name in columns.headings[key]}
    layout = find_layout(top, known, keys)
    if layout is None and all(map(is_remark, top)):
        layout = Layout(" ", [""] * 2, len(top))
    headings = layout.headings if layout else []
    headed = any(headings)
    if (
        layout
        and not headed
        and columns.unheaded
        and (columns.any_header or not layout.strange_header)
    ):
        places = {name: place for place, name in enumerate(columns.unheaded(len(headings))) if name}
        _check_not_decimals(path, layout, top)
        if not places:
            raise UnreadableError(path, f"has {len(headings)} columns, and no header to name them")
    else:
        places = columns.places(path, headings)
    assert layout is not None

    parts: dict[str, list[pa.Array]] = {name: [] for name in places}
    lines: list[int] = []
    rows = _rows(path, chain(top[layout.first_row :], text), layout, lines)
    while batch := list(islice(rows, _BATCH)):
        check_rows(path, len(lines))
        for name, place in places.items():
            parts[name].append(pa.array([row[place] for row in batch], pa.string()))
    cells = {name: pa.chunked_array(part, pa.string()) for name, part in parts.items()}
    table = _table(path, cells, np.array(lines, np.int64), columns, layout.separator == ";")
    return Table(table.frame, table.unread, headed)


def _check_not_decimals(path: Path, layout: Layout, top: Sequence[str]) -> None:
    """Without a header, 1270281618,25 is either one number or two. Two of a size are two."""
    if layout.separator == "," and len(layout.headings) == 2:
        line = top[layout.first_row].strip()
        whole, _, fraction = line.partition(",")
        if whole.isdigit() and fraction.isdigit() and len(whole) > len(fraction):
            raise UnreadableError(
                path,
                f"has {line!r} on line {layout.first_row + 1}, which may be one number or two; "
                "add a header, or write a decimal point",
            )


def _rows(path: Path, text: Iterator[str], layout: Layout, lines: list[int]) -> Iterator[list[str]]:
    """Yield rows that reach the last heading, and note in `lines` where each one ends."""
    width, headed = len(layout.headings), any(layout.headings)
    if layout.separator == " " or not headed:
        text = (line.partition(" #")[0] for line in text)
    reader: Any = split(text, layout.separator)
    for row in reader:
        if not any(row):
            continue
        line = layout.first_row + reader.line_num
        if len(row) != width or row[0][:1] in "#`":
            # A cell may begin with #, but then its row is whole.
            if is_remark(row[0] or "-") and (len(row) != width or layout.separator == " "):
                continue
            short = len(row) < width and layout.separator == " "  # a gap hides which one is absent
            if short or any(cell.strip() for cell in row[width:]):
                raise UnreadableError(
                    path,
                    f"has {len(row)} cells on line {line}, where the table has {width} columns"
                    + "; put quotes round a number with a comma in it" * (layout.separator == ","),
                )
            row += [""] * (width - len(row))
        lines.append(line)
        yield row


def _table(
    path: Path, cells: dict[str, Any], lines: Any, columns: Columns, semicolons: bool = False
) -> Table:
    values, texts = {}, {}
    for name, column in cells.items():
        kind = column.type
        if name in columns.numbers and (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
            if kind == pa.float32():  # as it was printed: 7.6, not 7.599999904632568
                if (pc.max(column).as_py() or 0) > 1e8:
                    reason = f"holds {name} as float32, in which GPS times move in steps of 128 s"
                    raise UnreadableError(path, reason)
                column = pc.cast(column, pa.string())
            values[name] = pc.cast(column, pa.float64(), safe=False).to_numpy()
        else:
            text = pc.utf8_trim_whitespace(pc.utf8_trim(pc.cast(column, pa.string()), "\0"))
            texts[name] = pc.if_else(pc.equal(text, ""), None, text)
    try:
        parsed = parse_numbers({n: t for n, t in texts.items() if n in columns.numbers}, semicolons)
    except DoubtfulNumberError as doubt:
        cell = reprlib.repr(texts[doubt.column][doubt.row].as_py())
        raise UnreadableError(
            path,
            f"has {cell} on line {lines[doubt.row]}, where the comma may mark decimals or "
            "thousands; write it without grouping, and with a decimal point",
        ) from None
    dated = [name for name in parsed if name in columns.times]
    # Beside a column of GPS seconds, a second key that holds dates is only for people to read.
    keyed = {
        n for n, cells in (values | parsed).items() if n in columns.keys and (cells > 1e8).any()
    }
    for name in dated:
        if name in keyed or not (keyed and name in columns.keys):
            parsed[name] = _with_dates(path, parsed[name], texts[name], lines)
    frame = pd.DataFrame(values | parsed, index=lines, copy=False)
    unread = {}
    for name, text in texts.items():
        if name in parsed:
            bad = np.isnan(parsed[name]) & text.is_valid().to_numpy()
            unread[name] = pd.Series(text.filter(bad).to_pylist(), lines[bad], dtype=str)
        else:
            frame[name] = _composed(text)
    return Table(frame, unread)


def _with_dates(path: Path, numbers: Any, text: pa.ChunkedArray, lines: Any) -> Any:
    """Fill in the GPS time of each cell that is a date. An ambiguous date refuses the table."""
    rows = np.flatnonzero(np.isnan(numbers))
    dated = pc.match_substring_regex(text.take(rows), r"\d:\d\d|\d[/.-]\d+[/.-]\d")
    rows = rows[dated.fill_null(False).to_numpy()]
    if not len(rows):
        return numbers
    if len(rows) > MOST_DATES:
        raise UnreadableError(path, f"has over {MOST_DATES:,} dates; give GPS seconds instead")
    from glitchscope.times import parse_time  # astropy is slow to load, and seldom needed

    numbers = numbers.copy()
    for row, cell in zip(rows, text.take(rows).to_pylist(), strict=True):
        try:
            numbers[row] = parse_time(cell)
        except UserError as error:
            reason = f"has a date that cannot be used on line {lines[row]}: {error}"
            raise UnreadableError(path, reason.rstrip(".")) from None
    return numbers


def _composed(text: pa.ChunkedArray) -> Any:
    """Write each accent in one way, and keep one copy of a string however often it occurs."""
    coded = pc.dictionary_encode(text.combine_chunks())
    words = [unicodedata.normalize("NFC", word) for word in coded.dictionary.to_pylist()]
    return np.array([*words, None], object)[coded.indices.fill_null(-1).to_numpy()]
