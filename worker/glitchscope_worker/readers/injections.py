"""When hardware injections were made, from the masks in GWOSC's files."""

import re
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.intervals import Intervals, union
from glitchscope_worker.readers import frames
from glitchscope_worker.readers.strain import StrainFile, stream

# Frames do not name the bits. Since O1 they have been these, and a clear one is an injection.
_FRAME_BITS = ("NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ", "NO_CW_HW_INJ", "NO_STOCH")
_O1_START = 1126051217


def injection_times(file: StrainFile) -> Intervals:
    """Return the times of injections, but for continuous waves: those are nearly always on."""
    with suppress(UnreadableError), reading(file.path):  # a file may have no mask
        if file.format == "gwosc":
            with h5py.File(file.path) as opened:
                group = opened["quality/injections"]
                names = [name.decode() for name in group["InjShortnames"][()]]
                start = group["Injmask"].attrs.get("Xstart", file.start)
                return _flagged(group["Injmask"][()], names, start)
        open_frame = file.format == "gwf" and stream(file.channel).endswith(":GWOSC-STRAIN")
        if open_frame and file.start >= _O1_START:
            channel = re.sub("STRAIN$", "INJMASK", file.channel)
            mask = frames.samples(Path(file.path), channel, file.start, file.end)
            return _flagged(mask, list(_FRAME_BITS), file.start)
    return union([])


def _flagged(mask: np.ndarray, names: list[str], start: float) -> Intervals:
    injected = np.zeros(len(mask), bool)
    for bit, name in enumerate(names):
        if "CW" not in name and name != "HW":
            injected |= (mask.astype(np.int64) >> bit) % 2 != name.startswith("NO_")
    seconds = start + np.flatnonzero(injected)
    return union(np.c_[seconds, seconds + 1])
