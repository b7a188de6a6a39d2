"""Make one set of triggers from many files: by detector, clustered, cut, and each trigger once."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError
from glitchscope.files.intervals import Intervals, contains, intersection, union
from glitchscope_worker.readers.detectors import UNKNOWN_DETECTOR, detector_named
from glitchscope_worker.readers.restriction import Restriction
from glitchscope_worker.readers.triggers import NUMBERS, TEXTS, TriggerFile

MOST_TRIGGERS = 5_000_000
SAME_SECONDS = 1e-3  # one trigger in two files, one of which rounds it


@dataclass
class TriggerSet:
    """`rows` has all of `NUMBERS` and `TEXTS`, in the order of detector and time."""

    rows: pd.DataFrame
    livetime: dict[str, Intervals] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)

    def drop(self, which: "pd.Series[bool] | np.ndarray", reason: str) -> None:
        if count := int(which.sum()):
            self.dropped[reason] += count
            self.rows = self.rows[~which]

    def detectors(self) -> list[str]:
        return sorted(self.rows["ifo"].dropna().unique())


def name_detectors(file: TriggerFile, given: str | None, strain: Mapping[str, Intervals]) -> None:
    """Give each row its detector: its own, the file's, the user's, or that of the strain."""
    rows = file.rows
    ifo = pd.Series(None, rows.index, object)
    if "ifo" in rows:
        names = {cell: detector_named(cell) for cell in rows["ifo"].cat.categories}
        ifo = rows["ifo"].astype(object).map(names).astype(object)
        if (unknown := ifo.isna() & rows["ifo"].notna()).any():
            line, cell = next(iter(rows["ifo"][unknown].items()))
            raise UnreadableError(
                file.path, f"has {cell!r} on line {line}, not a detector such as K1"
            )
    named = ifo.dropna().unique()
    file.ifo = named[0] if len(named) == 1 else file.ifo or given
    if file.ifo is None and len(strain) == 1:
        (file.ifo,) = strain
    if file.ifo is None:
        unnamed = ifo.isna()
        for name, covered in strain.items():
            within = unnamed & contains(covered, rows["time"])
            if ifo[within].notna().any():
                choices = " or ".join(strain)
                raise UnreadableError(
                    file.path, f"does not name its detector, so choose with --detector: {choices}"
                )
            ifo[within] = name
    rows["ifo"] = ifo.fillna(file.ifo or UNKNOWN_DETECTOR).astype(str).astype("category")


def cluster(rows: pd.DataFrame, window: float) -> pd.DataFrame:
    """Join each detector's tiles as our own search does: the loudest speaks for its cluster."""
    from glitchscope_worker.science.strain.search import merge  # only tiles need torch loaded

    clusters = [rows[:0]]
    for _, tiles in rows.groupby("ifo", observed=True):
        tiles = tiles.reindex(columns=tiles.columns.union(["start", "end"]))
        extents = {end: tiles[end].fillna(tiles["time"]) for end in ("start", "end")}
        keys = pd.DataFrame({**extents, "snr": tiles["snr"].fillna(0), "row": range(len(tiles))})
        merged = merge(np.asarray(keys.to_records(index=False)), window)
        clusters.append(tiles.iloc[merged["row"]].assign(start=merged["start"], end=merged["end"]))
    return pd.concat(clusters)


def check_count(count: int) -> None:
    if count > MOST_TRIGGERS:
        raise UserError(
            f"There are over {MOST_TRIGGERS:,} triggers, which is the limit of one import. "
            "Give some of the files now, and add the others with `glitchscope update`."
        )


def gather(
    files: Sequence[TriggerFile], restriction: Restriction, cuts: Mapping[str, float], window: float
) -> TriggerSet:
    """Join files whose detectors are named. `cuts` may have `snr_threshold`, `f_min`, `f_max`."""
    tables = [file.rows.assign(file=n) for n, file in enumerate(files) if not file.tiles]
    if tiled := [file.rows for file in files if file.tiles]:
        tables.append(cluster(pd.concat(tiled), window).assign(file=-1))
    rows = pd.concat(tables, ignore_index=True).reindex(columns=[*NUMBERS, *TEXTS, "file"])
    rows["ifo"] = rows["ifo"].astype(str).astype("category")
    found = TriggerSet(rows.sort_values(["ifo", "time"], kind="stable", ignore_index=True))
    for file in files:
        found.dropped.update(file.dropped)
    unread = found.dropped.total()
    if joined := sum(file.count for file in files) - unread - len(rows):
        found.dropped["tiles that were joined to a louder one"] = joined
    repeats = _repeats(found.rows)
    _complete(found.rows, repeats)
    found.drop(repeats, "repeats of another row")
    del found.rows["file"]

    rows, inside = found.rows, np.ones(len(found.rows), bool)
    for ifo in found.detectors():
        ours = (rows["ifo"] == ifo).to_numpy()
        inside[ours] = contains(restriction.allowed(ifo), rows["time"][ours])
    found.drop(~inside, "outside the times asked for")
    for name, limit in cuts.items():
        column, unit = (
            ("snr", "an SNR of {:g}") if name == "snr_threshold" else ("frequency", "{:g} Hz")
        )
        values, high = found.rows[column], name == "f_max"
        side = "above" if high else "below"
        found.drop(values > limit if high else values < limit, f"{side} {unit.format(limit)}")
    found.livetime = _livetime(files, restriction)
    return found


def _repeats(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Within a file only an exact copy is a repeat, since two triggers can be very close."""
    step = rows["time"].diff().where(rows["ifo"] == rows["ifo"].shift())
    repeats = (step <= SAME_SECONDS) & (rows["file"].diff() != 0)
    tied = (step == 0) | (step.shift(-1) == 0)
    repeats[tied] |= rows[tied].duplicated(["ifo", "time", "frequency", "snr", "source_id"])
    return repeats


def _complete(rows: pd.DataFrame, repeats: "pd.Series[bool]") -> None:
    """Give a row what only its repeats have: one file may have its SNR, and another its class."""
    repeated = ~repeats & repeats.shift(-1, fill_value=False)
    if repeated.any():
        among = repeated | repeats
        joined = rows[among].groupby(repeated.cumsum()[among]).first()
        rows.loc[repeated] = joined.set_axis(rows.index[repeated])


def _livetime(files: Sequence[TriggerFile], restriction: Restriction) -> dict[str, Intervals]:
    parts = defaultdict(list)
    for file in files:
        for ifo in set(file.rows["ifo"].unique()) or {file.ifo or UNKNOWN_DETECTOR}:
            if file.livetime is not None:
                parts[ifo].append(file.livetime)
            elif "snr" in file.rows and (segments := restriction.segments(ifo)) is not None:
                parts[ifo].append(segments)  # a search's output, and the time that it covered
    return {
        ifo: intersection(union(np.concatenate(times)), restriction.allowed(ifo))
        for ifo, times in sorted(parts.items())
    }
