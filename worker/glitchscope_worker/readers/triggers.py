"""Read one file of triggers: Omicron's, Gravity Spy's, or any table of times."""

import reprlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from glitchscope.files import ligolw
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.intervals import LATEST_GPS, Intervals, union
from glitchscope.files.opening import open_unzipped
from glitchscope.files.tables import Columns, Table, check_rows, read_records, read_table
from glitchscope_worker.readers.detectors import detector_in_name, detector_named

NUMBERS = ("time", "start", "end", "frequency", "q", "snr")
TEXTS = ("ifo", "source_id", "reference_label")
_FIRST_DATA = 6e8  # GPS seconds, in 1999

_TIMES = {
    "event time": ("event time",),
    "peak time": ("peak time",),
    "gps time": ("gps time", "gps seconds", "time gps"),
    "gps": ("gps",),
    "time": ("time",),
}
_MEASURES = {
    "peak time ns": ("peak time ns",),
    "start": ("tstart", "start time", "starting time", "start"),
    "start ns": ("start time ns",),
    "end": ("tend", "end time", "ending time", "end"),
    "duration": ("duration",),
    "frequency": ("peak frequency", "peak freq", "frequency", "freq"),
    "q": ("q", "q value"),
    "snr": ("snr",),
}
_COLUMNS = Columns(
    {
        **_TIMES,
        **_MEASURES,
        "ifo": ("ifo", "detector"),
        "source_id": ("gravityspy id", "source id", "id"),
        "reference_label": ("reference label", "label", "ml label", "class", "family"),
    },
    keys=tuple(_TIMES),
    numbers=(*_TIMES, *_MEASURES),
    times=tuple(_TIMES),
    # A list of times, or the three columns that `omicron-print` gives by default.
    unheaded=lambda width: {1: ("time",), 3: ("time", "frequency", "snr")}.get(width, ()),
)


@dataclass
class TriggerFile:
    """`rows` has those of `NUMBERS` and `TEXTS` that the file gives."""

    path: Path
    format: str
    rows: pd.DataFrame
    count: int  # of rows in the file
    livetime: Intervals | None = None
    tiles: bool = False  # not yet clustered
    ifo: str | None = None
    columns: list[str] = field(default_factory=list)  # those that were recognised
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def trigger_dataset(file: h5py.File) -> h5py.Dataset | None:
    """Return Omicron's `triggers`, or else the one table at the top of an HDF5 file."""
    tables = {
        name: item
        for name, item in file.items()
        if isinstance(item, h5py.Dataset) and item.dtype.names and name != "segments"
    }
    return tables.get("triggers", next(iter(tables.values())) if len(tables) == 1 else None)


def read_triggers(path: Path) -> TriggerFile:
    with reading(path):
        with open_unzipped(path) as opened:
            start = opened.read(64)
        if path.name.lower().endswith(".root"):
            file = _read_root(path)
        elif h5py.is_hdf5(path) or path.name.lower().endswith((".h5", ".hdf5", ".hdf")):
            file = _read_hdf5(path)
        elif ligolw.is_xml(path):
            file = _read_xml(path)
        else:
            file = _tidy(path, "table", read_table(path, _COLUMNS))
            file.tiles = start.startswith(b"# raw triggers")
        if file.tiles and len(file.rows) and "snr" not in file.rows:
            raise UnreadableError(path, "has tiles to cluster, but no SNR to choose the loudest by")
        live = np.zeros(0) if file.livetime is None else file.livetime
        if not ((live >= 0) & (live <= LATEST_GPS)).all():
            raise UnreadableError(path, "has segments that are not in GPS seconds")
    file.ifo = file.ifo or detector_in_name(path.name)
    return file


def _read_hdf5(path: Path) -> TriggerFile:
    with h5py.File(path) as opened:
        dataset = trigger_dataset(opened)
        if dataset is None:
            raise UnreadableError(path, "holds no triggers")
        check_rows(path, len(dataset))
        names = dataset.dtype.names
        wanted = [names[place] for place in _COLUMNS.places(path, names).values()]
        rows = dataset.fields(wanted)[()]
        records = {name: rows[name].astype(rows[name].dtype.newbyteorder("=")) for name in wanted}
        file = _tidy(path, "HDF5", read_records(path, records, _COLUMNS))
        if isinstance(segments := opened.get("segments"), h5py.Dataset):
            check_rows(path, len(segments))
            file.livetime = union(np.c_[segments["start"], segments["end"]])

        def attribute(name: str) -> str:
            value = opened.attrs.get(name, "")
            return value.decode() if isinstance(value, bytes) else str(value)

        file.ifo = detector_named(attribute("Mstreamname"))
        clustering = "PARAMETER_CLUSTERING_0_1"
        file.tiles = clustering in opened.attrs and attribute(clustering).upper() in ("", "NONE")
    return file


def _read_root(path: Path) -> TriggerFile:
    import uproot

    with path.open("rb") as stream, uproot.open(stream) as opened:  # a name could be a URL
        if "triggers" not in opened:
            raise UnreadableError(path, "has no tree of triggers")
        tree = opened["triggers"]
        check_rows(path, tree.num_entries)
        names = tree.keys()
        wanted = [names[place] for place in _COLUMNS.places(path, names).values()]
        records = {name: np.asarray(tree[name].array()) for name in wanted}
        file = _tidy(path, "ROOT", read_records(path, records, _COLUMNS))
        if "segments" in opened:
            ends = [np.asarray(opened["segments"][name].array()) for name in ("start", "end")]
            file.livetime = union(np.column_stack(ends))
    file.tiles = True
    return file


def _read_xml(path: Path) -> TriggerFile:
    tables = ligolw.read_tables(path, ("sngl_burst", "search_summary", "segment"))
    if "sngl_burst" not in tables:
        reason = "is a segment list; give it with --segments"
        raise UnreadableError(path, reason if "segment" in tables else "has no sngl_burst table")
    rows = tables["sngl_burst"]
    if "peak_frequency" not in rows or not rows["peak_frequency"].any():
        rows["peak_frequency"] = rows.get("central_freq", np.nan)
    records = {
        name: rows[name] for name in rows.columns if rows[name].notna().any() or name == "peak_time"
    }
    file = _tidy(path, "LIGO_LW", read_records(path, records, _COLUMNS))
    for table, prefix in (("segment", ""), ("search_summary", "out_")):
        if len(live := tables.get(table, pd.DataFrame())):
            ends = [ligolw.gps_column(live, f"{prefix}{end}_time") for end in ("start", "end")]
            file.livetime = union(np.column_stack(ends))
    return file


def _tidy(path: Path, form: str, table: Table) -> TriggerFile:
    """Keep the rows that have a time, under our own column names."""
    given = table.frame
    if not table.headed and "frequency" in given and (given["frequency"] >= given["time"]).any():
        raise UnreadableError(path, "looks like a segment list; give it with --segments")
    if not table.headed and given["time"].abs().median() < 1:
        raise UnreadableError(path, "holds no GPS times; if it is strain, it lacks GWOSC's header")
    heading = _time_heading(path, table)
    time = given[heading].copy()
    if heading == "peak time" and "peak time ns" in given:
        time += given["peak time ns"].fillna(0) / 1e9 * (time % 1 == 0)
    cells = table.unread.get(heading, pd.Series([], dtype=str))

    file = TriggerFile(path, form, pd.DataFrame({"time": time}), len(given))
    valid = time.between(0, LATEST_GPS)
    # Among real times, 127028 is a line that was cut off, or a total. Simulations may begin at 0.
    if (usual := time[valid].median()) > _FIRST_DATA:
        valid &= time > usual / 3
    if not valid.all():
        line, value = next(iter(time[~valid].items()))
        cell = f"{value:.15g}" if pd.notna(value) else str(cells.get(line, ""))
        fault = f"{reprlib.repr(cell)} on line {line}"
        if not valid.any() or (~valid).sum() > max(valid.sum(), 2):  # not just a stray row
            raise UnreadableError(
                path, f"has {fault} for a time; it must be GPS seconds, or a date"
            )
        file.dropped[f"no GPS time in {path.name}, such as {fault}"] = int((~valid).sum())
    if time.min() > 1e8 and (time % 1e4 == 0).all() and time.duplicated().any():
        raise UnreadableError(path, "has times that a spreadsheet rounded; save them as numbers")

    rows = file.rows
    for name in ("frequency", "q", "snr"):
        if name in given:
            rows[name] = given[name].where(np.isfinite(given[name]) & (given[name] > 0))
            if len(bad := table.unread.get(name, pd.Series()).loc[lambda c: valid[c.index]]):
                file.notes.append(
                    f"In {path.name} the {name} is left empty in {len(bad):,} of the rows, where "
                    f"it is no number: line {bad.index[0]} has {reprlib.repr(bad.iloc[0])}."
                )
    _add_extent(rows, given)
    for name in TEXTS:
        if name in given and given[name].notna().any():
            rows[name] = given[name].astype("category")
    file.columns = list(rows.columns)
    file.rows = rows if valid.all() else rows[valid]
    return file


def _time_heading(path: Path, table: Table) -> str:
    """Choose among columns such as `time` and `gps`, of which one may hold dates or offsets."""
    given = table.frame
    counts = {name: given[name].between(1e8, LATEST_GPS).sum() for name in _TIMES if name in given}
    chosen = max(counts, key=lambda name: counts[name])
    for other, count in counts.items():
        if count and (differ := (given[other] - given[chosen]).abs() > 1).any():
            raise UnreadableError(
                path,
                f"has two columns of times, {chosen!r} and {other!r}, which differ on line "
                f"{differ.idxmax()}; rename the one that is not the trigger's",
            )
    return chosen


def _add_extent(rows: pd.DataFrame, given: pd.DataFrame) -> None:
    """Add each trigger's start and end, where they enclose its peak."""
    with suppress(KeyError):
        if "start" in given:
            start = given["start"] + given.get("start ns", 0) / 1e9 * (given["start"] % 1 == 0)
        else:
            start = rows["time"] - given["duration"] / 2
        end = given["end"] if "end" in given else start + given["duration"]
        fits = start.between(0, rows["time"] + 1e-3) & end.between(rows["time"] - 1e-3, LATEST_GPS)
        rows["start"], rows["end"] = start.where(fits), end.where(fits)
