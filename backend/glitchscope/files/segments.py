"""Read segment lists: text of 2, 3 or 4 columns, LIGO_LW, DQSEGDB JSON, and gwpy's HDF5."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.intervals import LATEST_GPS, Intervals, union
from glitchscope.files.ligolw import gps_column, is_xml, read_tables
from glitchscope.files.opening import check_size
from glitchscope.files.tables import Columns, check_rows, read_table

_MOST_JSON_BYTES = 256 * 2**20
_UNHEADED = {
    2: ("start", "end"),
    3: ("start", "end", "duration"),
    4: ("", "start", "end", "duration"),
}
_COLUMNS = Columns(
    {
        "start": ("start", "start time", "gps start", "start gps", "t start", "begin"),
        "end": ("end", "stop", "end time", "stop time", "gps end", "gps stop", "end gps", "t end"),
        "duration": ("duration", "dur", "length"),
    },
    keys=("start",),
    numbers=("start", "end", "duration"),
    times=("start", "end"),
    unheaded=lambda width: _UNHEADED.get(width, ()),
    any_header=True,  # the order of the columns is a convention, and their values are checked
)


@dataclass(frozen=True)
class Flag:
    """A list of segments. Only XML, JSON and HDF5 give a name, a comment or the `known` time."""

    active: Intervals
    known: Intervals | None = None
    name: str | None = None  # such as "K1:GRD-LOCKED:1"
    comment: str | None = None

    @property
    def ifo(self) -> str | None:
        match = re.match(r"([A-Z]\d):", self.name or "")
        return match[1] if match else None


def read_segments(path: Path) -> list[Flag]:
    """Return the flags in a file. Raise an `UnreadableError` if it is broken or ambiguous."""
    with reading(path):
        with path.open("rb") as file:
            first = file.read(256).lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
        if is_xml(path):
            return _read_xml(path)
        if h5py.is_hdf5(path):
            return _read_hdf5(path)
        is_json = first in (b"{", b"[") or (first and path.suffix.lower() == ".json")
        return _read_json(path) if is_json else [_read_text(path)]


def _checked(path: Path, pairs: Any) -> Intervals:
    segments = np.array(pairs, np.float64)
    if segments.size and segments.shape[1:] != (2,):
        raise UnreadableError(path, "has segments that are not pairs of a start and an end")
    starts, ends = segments.reshape(-1, 2).T
    wrong = ~((starts >= 0) & (starts <= ends) & (ends <= LATEST_GPS))
    if wrong.any():
        start, end = segments[wrong][0]
        raise UnreadableError(
            path,
            f"has a segment from {start:.15g} to {end:.15g}; both must be GPS seconds, in order",
        )
    return union(segments)


def _flag_name(parts: Iterable[object]) -> str:
    return ":".join(f"{part:g}" if isinstance(part, float) else str(part).strip() for part in parts)


def _read_text(path: Path) -> Flag:
    table = read_table(path, _COLUMNS)
    rows = table.frame
    for name, cells in table.unread.items():
        for line, cell in cells.items():
            # A row of units or of totals has no times in it. Any other is a mistake.
            timed = rows.loc[[line], rows.columns != "duration"].notna().any(axis=None)
            if timed or re.search(r"\d", cell):
                raise UnreadableError(path, f"has {cell!r} as the {name} on line {line}")
    rows = rows.dropna(how="all", subset=rows.columns.difference(["duration"]))
    if rows.empty and not table.frame.empty:
        raise UnreadableError(path, "has no row with GPS seconds in it")
    if "end" not in rows and "duration" not in rows:
        raise UnreadableError(path, "has no column headed 'end', 'stop' or 'duration'")
    ends = rows["end"] if "end" in rows else rows["start"] + rows["duration"]
    if "duration" in rows and (wrong := (ends - rows["start"] - rows["duration"]).abs() > 1).any():
        raise UnreadableError(
            path, f"has a duration on line {wrong.idxmax()} that is not the end less the start"
        )
    return Flag(_checked(path, np.c_[rows["start"], ends]))


def _read_xml(path: Path) -> list[Flag]:
    tables = read_tables(path, ("segment_definer", "segment_summary", "segment"))
    if "segment" not in tables:
        raise UnreadableError(path, "has no table of segments")

    def segments(name: str, ids: Any = None) -> Intervals:
        rows = tables[name]
        rows = rows if ids is None else rows[rows["segment_def_id"].isin(ids)]
        return _checked(path, np.c_[gps_column(rows, "start_time"), gps_column(rows, "end_time")])

    if "segment_definer" not in tables:
        return [Flag(segments("segment"))]
    definers = tables["segment_definer"].reindex(
        columns=["ifos", "name", "version", "comment", "segment_def_id"]
    )
    names = definers[["ifos", "name", "version"]].iterrows()
    definers["flag"] = [_flag_name(row.dropna()) for _, row in names]
    return [
        Flag(
            segments("segment", rows["segment_def_id"]),
            segments("segment_summary", rows["segment_def_id"])
            if "segment_summary" in tables
            else None,
            str(name),
            next(iter(rows["comment"].dropna()), None),
        )
        for name, rows in definers.groupby("flag", sort=False)
    ]


def _read_json(path: Path) -> list[Flag]:
    check_size(path, _MOST_JSON_BYTES, "JSON")
    content = json.loads(path.read_bytes())
    if isinstance(content, list) and not any(isinstance(item, dict) for item in content):
        return [Flag(_checked(path, content))]
    flags = []
    for item in content if isinstance(content, list) else [content]:
        flag = {key.strip().lower(): value for key, value in item.items()}
        active = flag.get("active", flag.get("segments"))  # GWOSC's timelines have the latter
        if active is None:
            raise UnreadableError(path, "has no list of 'active' segments")
        name = _flag_name(flag[key] for key in ("ifo", "name", "version") if flag.get(key))
        known = None if flag.get("known") is None else _checked(path, flag["known"])
        comment = (flag.get("metadata") or {}).get("flag_description")
        flags.append(Flag(_checked(path, active), known, name or None, comment))
    return flags


def _read_hdf5(path: Path) -> list[Flag]:
    flags = []

    def segments(rows: h5py.Dataset) -> Intervals:
        check_rows(path, len(rows))
        table = rows[()]
        ends = [table[name] + table[f"{name}_ns"] / 1e9 for name in ("start_time", "end_time")]
        return _checked(path, np.column_stack(ends)) if len(table) else union([])

    def visit(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Group) and "active" in item:
            known = segments(item["known"]) if "known" in item else None
            name, comment = item.attrs.get("name", name), item.attrs.get("description")
            flags.append(Flag(segments(item["active"]), known, name, comment))

    with h5py.File(path) as file:
        file.visititems(visit)
    if not flags:
        raise UnreadableError(path, "holds no data-quality flag")
    return flags
