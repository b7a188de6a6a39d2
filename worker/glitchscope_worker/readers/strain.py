"""Find the strain channels in a file, and read parts of them."""

import gzip
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from glitchscope.files.errors import UnreadableError, reading
from glitchscope_worker.readers import frames

HDF5_SUFFIXES = (".hdf5", ".h5", ".hdf")
SUFFIXES = (*HDF5_SUFFIXES, ".gwf", ".txt.gz")
UNKNOWN_DETECTOR = "X1"
LOWEST_RATE, HIGHEST_RATE = 1024, 16384


@dataclass(frozen=True)
class StrainFile:
    """One channel of one file, between two GPS times."""

    path: str
    format: str  # "gwosc", "gwpy", "gwf" or "text"
    channel: str
    ifo: str
    rate: int
    start: float
    end: float

    def read(self, first: int, last: int) -> NDArray[np.floating]:
        """Return the samples with indices from `first` up to `last`."""
        with reading(self.path):
            if self.format == "gwf":
                start, end = (self.start + index / self.rate for index in (first, last))
                samples = frames.samples(Path(self.path), self.channel, start, end)
            elif self.format == "text":
                samples = np.loadtxt(self.path, skiprows=3 + first, max_rows=last - first, ndmin=1)
            else:
                with h5py.File(self.path) as file:
                    gwosc = self.format == "gwosc"
                    samples = (file["strain/Strain"] if gwosc else _series(file)[self.channel])[
                        first:last
                    ]
        if len(samples) != last - first:
            raise UnreadableError(self.path, "is shorter than its header says")
        return samples


def inspect_strain(path: Path, wanted: Sequence[str]) -> list[StrainFile]:
    """Describe the `wanted` channels of a file or, if none is named, its one strain channel."""
    name = path.name.lower()
    with reading(path):
        if name.endswith(".gwf"):
            return list(_inspect_frames(path, wanted))
        if name.endswith(".txt.gz"):
            return [_inspect_text(path, wanted)]
        if name.endswith(HDF5_SUFFIXES) or h5py.is_hdf5(path):
            with h5py.File(path) as file:
                return list(_inspect_hdf5(path, file, wanted))
    raise UnreadableError(path, f"is not a strain file (expected {', '.join(SUFFIXES)})")


def is_simulated(file: StrainFile) -> bool:
    """Say whether a file's channel or description calls it simulated."""
    words = file.channel
    if file.format == "gwosc":
        with h5py.File(file.path) as opened:
            words = _text(opened["meta/Description"][()]) if "meta/Description" in opened else ""
    return bool(re.search(r"SIMULAT|FAKE|MOCK|(^|[:_-])SIM([_-]|$)", words.upper()))


def stream(channel: str) -> str:
    """Return one name for GWOSC's strain, which its frames name and its other files do not."""
    return re.sub(r":(GW|L)OSC-.*STRAIN$", ":GWOSC-STRAIN", channel)


def is_channel(wanted: str, channel: str) -> bool:
    return channel in (wanted, stream(wanted))


def _choose(path: Path, channels: Sequence[str], wanted: Sequence[str]) -> list[str]:
    listing = ", ".join(channels[:12]) + (", ..." if len(channels) > 12 else "")
    if not channels:
        raise UnreadableError(path, "holds no strain")
    if wanted:
        chosen = [name for name in channels if any(is_channel(ask, name) for ask in wanted)]
        if not chosen:
            raise UnreadableError(path, f"has no channel {' or '.join(wanted)}; it has {listing}")
        return chosen
    strain = [name for name in channels if re.search(r"STRAIN|:h_|:Hrec", name, re.IGNORECASE)]
    if len(strain or channels) > 1:
        raise UnreadableError(path, f"has several channels, so choose with --channel: {listing}")
    return list(strain or channels)


def _describe(
    path: Path, form: str, channel: str, start: float, step: float, count: int
) -> StrainFile:
    rate = round(1 / step) if step > 1e-9 else 0
    if not LOWEST_RATE <= rate <= HIGHEST_RATE or not math.isclose(rate * step, 1, rel_tol=1e-7):
        limits = f"a whole number from {LOWEST_RATE} to {HIGHEST_RATE} Hz"
        raise UnreadableError(path, f"has samples {step:g} s apart; the rate must be {limits}")
    if not count or not 0 <= start < 4e9:
        raise UnreadableError(path, f"has {count} samples from GPS {start:g}, which is not strain")
    ifo = re.match(r"(\w\w):", channel) or re.search(
        r"(?<![^\W_])([GHKLV][12])(?![^\W_])", path.name
    )
    start = float(start)
    return StrainFile(
        str(path),
        form,
        channel,
        ifo[1] if ifo else UNKNOWN_DETECTOR,
        rate,
        start,
        start + count / rate,
    )


def _inspect_hdf5(path: Path, file: h5py.File, wanted: Sequence[str]) -> Iterator[StrainFile]:
    if "strain/Strain" in file:
        data = file["strain/Strain"]
        (channel,) = _choose(path, [f"{_text(file['meta/Detector'][()])}:GWOSC-STRAIN"], wanted)
        yield _describe(
            path, "gwosc", channel, data.attrs["Xstart"], data.attrs["Xspacing"], len(data)
        )
        return
    series = _series(file)
    for channel in _choose(path, list(series), wanted):
        data = series[channel]
        yield _describe(path, "gwpy", channel, data.attrs["x0"], data.attrs["dx"], len(data))


def _series(file: h5py.File) -> dict[str, h5py.Dataset]:
    """Return the time series that gwpy wrote, by channel."""
    found = {}

    def visit(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and {"x0", "dx"} <= set(item.attrs) and item.ndim == 1:
            channel = _text(item.attrs.get("channel", item.attrs.get("name", name)))
            if item.dtype.kind in "fi":
                found[name if channel in found or ":" in name else channel] = item

    file.visititems(visit)
    return found


def _inspect_text(path: Path, wanted: Sequence[str]) -> StrainFile:
    with gzip.open(path, "rt") as file:
        header = " ".join(file.readline() for _ in range(3))
    pattern = r"for (\w\d).*?(\d+) samples per second.*GPS (\d+) duration (\d+)"
    match = re.search(pattern, header, re.DOTALL)
    if match is None:
        raise UnreadableError(path, "lacks the three header lines of a GWOSC text file")
    (channel,) = _choose(path, [f"{match[1]}:GWOSC-STRAIN"], wanted)
    rate, start, seconds = map(int, match.groups()[1:])
    return _describe(path, "text", channel, start, 1 / max(rate, 1), seconds * rate)


def _inspect_frames(path: Path, wanted: Sequence[str]) -> Iterator[StrainFile]:
    for channel in _choose(path, frames.channel_names(path), wanted):
        for start, seconds, step in frames.spans(path, channel):
            yield _describe(path, "gwf", channel, start, step, round(seconds / step))


def _text(value: bytes | str) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
