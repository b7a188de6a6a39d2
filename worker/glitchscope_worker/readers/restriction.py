"""The times that a user asked for: a period, and segment lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from glitchscope.errors import UserError
from glitchscope.files.folders import Folders
from glitchscope.files.hdf5 import check_self_contained
from glitchscope.files.intervals import Intervals, intersection, union
from glitchscope.files.segments import Flag, read_segments
from glitchscope_worker.readers.listing import list_files


@dataclass(frozen=True)
class Restriction:
    start: float | None = None
    end: float | None = None
    flags: Sequence[Flag] = field(default_factory=list)

    @property
    def period(self) -> Intervals:
        return np.array([[self.start or 0, np.inf if self.end is None else self.end]], float)

    def segments(self, ifo: str | None) -> Intervals | None:
        """Return a detector's own segments or, if it has none, all. None means no list at all."""
        if not self.flags:
            return None
        own = any(flag.ifo == ifo for flag in self.flags) and ifo is not None
        flags = [flag for flag in self.flags if not own or flag.ifo in (ifo, None)]
        return union(np.concatenate([flag.active for flag in flags]))

    def allowed(self, ifo: str | None) -> Intervals:
        segments = self.segments(ifo)
        return self.period if segments is None else intersection(segments, self.period)


def read_flags(paths: Sequence[str], wanted: Sequence[str], folders: Folders) -> list[Flag]:
    """Read segment lists. Any fault is an error, or time would be left out without a word."""
    listing = list_files(paths, folders)
    if listing.skipped:
        raise listing.skipped[0]
    flags = []
    for file in listing.files.values():
        check_self_contained(file.path, folders)
        found = read_segments(file.path)
        names = sorted({_unversioned(flag) for flag in found})
        detectors = {flag.ifo for flag in found}
        if not wanted and len(names) > len(detectors):
            choices = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
            raise UserError(f"{file.path} has several flags, so choose with --flag: {choices}.")
        flags += found
    for name in wanted:
        if not any(name in (flag.name, _unversioned(flag)) for flag in flags):
            choices = ", ".join(sorted({flag.name for flag in flags if flag.name})[:12]) or "none"
            raise UserError(f"The segment lists have no flag {name}; they have {choices}.")
    if wanted:
        flags = [f for f in flags if not f.name or {f.name, _unversioned(f)} & set(wanted)]
    if paths and not any(len(flag.active) for flag in flags):
        raise UserError(f"There are no segments in {', '.join(paths)}.")
    return flags


def _unversioned(flag: Flag) -> str:
    name, _, version = (flag.name or "").rpartition(":")
    return name if version.isdigit() else flag.name or ""
