"""Take labels from a table, as one event that can be undone."""

from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog import families, labels
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Family, Glitch
from glitchscope.errors import UserError
from glitchscope.export.matching import NONE, SAME_TIME, SEVERAL, match
from glitchscope.export.names import unguard
from glitchscope.export.outcomes import MOST_LISTED, LabelImport, RowProblem
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.tables import Columns, Table, check_rows, read_records, read_table

# Not `id`, which means another glitch in another catalog; nor a machine's `suggested_label`.
_COLUMNS = Columns(
    {
        "label": ("label", "family", "class"),
        "source_id": ("source id", "gravityspy id"),
        "ifo": ("ifo", "detector"),
        "time": ("event time", "peak time", "gps time", "gps", "time"),
        "nanoseconds": ("peak time ns",),
        "snr": ("snr",),
        "frequency": ("frequency", "peak frequency"),
    },
    keys=("label",),
    numbers=("time", "nanoseconds", "snr", "frequency"),
    times=("time",),
)


def read_labels(path: Path) -> pd.DataFrame:
    """Return a table's rows by line, with every one of our columns and `unread_time`."""
    with reading(path):
        with path.open("rb") as file:
            magic = file.read(4)
        table = _read_hdf5(path) if magic == b"\x89HDF" else read_table(path, _COLUMNS)
    if "time" not in table.frame and "source_id" not in table.frame:
        raise UnreadableError(
            path, "has no column headed 'time' or 'source_id', by which to know the glitches"
        )
    rows = table.frame.reindex(columns=list(_COLUMNS.headings))
    for name in ("label", "source_id", "ifo"):
        rows[name] = rows[name].astype(object)
        if magic not in (b"\x89HDF", b"PAR1"):
            rows[name] = rows[name].map(unguard, na_action="ignore").astype(object)
    rows["time"] += rows.pop("nanoseconds").fillna(0) / 1e9 * (rows["time"] % 1 == 0)
    rows["unread_time"] = table.unread.get("time")
    times = rows["time"].dropna()
    if len(times) and (times % 10_000 == 0).all() and rows["source_id"].isna().any():
        raise UnreadableError(
            path,
            f"has times cut to a few digits, such as {times.iloc[0]:G} on line {times.index[0]}; "
            "in the spreadsheet, show them as numbers with three decimals, and save it again",
        )
    return rows


def import_labels(
    session: Session,
    rows: pd.DataFrame,
    file_name: str,
    author: str | None,
    overwrite: bool = False,
    dry_run: bool = False,
) -> LabelImport:
    """Label the glitches that `rows` stand for. The caller commits, if there is an event."""
    named = rows[rows["label"].notna()].copy()
    names, refusals = _tidied(named["label"])
    named["problem"] = named["label"].map(refusals).astype(object)
    named["label"] = named["label"].map(names).astype(object)
    invalid = named["problem"].notna()

    named["glitch"], named["gap"] = match(session, named)
    unmatched = ~invalid & (named["glitch"] <= NONE)
    for line, row in named[unmatched].head(MOST_LISTED).iterrows():
        named.loc[line, "problem"] = _why_unmatched(row)

    if not dry_run:
        revise(session)  # so that no one labels a glitch between our look and our change
    found = named[~invalid & ~unmatched].copy()
    query = select(Glitch.id, Family.name).join(Family)
    present = dict(session.connection().execute(query).all())
    found["present"] = found["glitch"].map(present).astype(object)
    contested = _contested(found)
    other = found["present"].notna() & (found["present"] != found["label"])
    conflicting = contested | (other & (not overwrite))
    for line, row in found.assign(contested=contested)[conflicting].head(MOST_LISTED).iterrows():
        held = "has another label in this file" if row["contested"] else f"is “{row['present']}”"
        named.loc[line, "problem"] = f"Glitch {row['glitch']} {held}, not “{row['label']}”."

    new = found[~conflicting & (found["present"] != found["label"])].drop_duplicates("glitch")
    members = {str(name): part["glitch"].tolist() for name, part in new.groupby("label")}
    event = None
    if members and not dry_run:
        shown = "".join(filter(str.isprintable, file_name))[:100]
        description = f"Imported {len(new):,} label{'s' * (len(new) != 1)} from {shown}"
        event = labels.assign(session, members, description, author).id
    problems = named["problem"].dropna().head(MOST_LISTED)
    return LabelImport(
        rows=len(rows),
        blank=len(rows) - len(named),
        invalid=invalid.sum(),
        unmatched=unmatched.sum(),
        matched=len(found),
        conflicting=conflicting.sum(),
        unchanged=len(found) - conflicting.sum() - len(new),
        labelled=len(new),
        overwritten=new["present"].notna().sum(),
        families={name: len(ids) for name, ids in members.items()},
        problems=[RowProblem(line=line, reason=reason) for line, reason in problems.items()],
        event=event,
    )


def _read_hdf5(path: Path) -> Table:
    with h5py.File(path) as file:
        table = file.get("glitches")
        if not isinstance(table, h5py.Dataset) or not table.dtype.names:
            raise UnreadableError(path, "has no table named 'glitches', as an export has")
        check_rows(path, table.size)
        names = [table.dtype.names[i] for i in _COLUMNS.places(path, table.dtype.names).values()]
        return read_records(path, {name: table.fields(name)[()] for name in names}, _COLUMNS)


def _tidied(cells: "pd.Series[str]") -> tuple[dict[str, str], dict[str, str]]:
    """Return the family name that each cell gives, and why the others give none."""
    names, refusals = {}, {}
    for cell in cells.unique():
        try:
            names[cell] = families.tidy(cell)
        except UserError as error:
            refusals[cell] = str(error)
    return names, refusals


def _contested(found: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the rows that disagree with the row nearest their glitch, or with one as near."""
    nearest = found["gap"] <= found.groupby("glitch")["gap"].transform("min") + SAME_TIME
    claims = found[nearest].drop_duplicates(["glitch", "label"])
    winners = claims.drop_duplicates("glitch", keep=False).set_index("glitch")["label"]
    return found["glitch"].map(winners).astype(object) != found["label"]


def _why_unmatched(row: pd.Series) -> str:
    if np.isfinite(row["time"]):
        what = f"at GPS {row['time']:.15g}" + (f" in {row['ifo']}" if pd.notna(row["ifo"]) else "")
    elif pd.notna(row["source_id"]):
        what = f"with the source id {row['source_id'][:100]!r}"
    elif pd.notna(row["unread_time"]):
        return f"The time {row['unread_time'][:100]!r} is not GPS seconds."
    else:
        return "It has no time and no source id."
    if row["glitch"] == SEVERAL:
        return f"There are several glitches {what}. Give the detector, and the time to 1 ms."
    return f"There is no glitch {what}."
