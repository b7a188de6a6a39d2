"""Find the strain channels in a file, and read parts of them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.kinds import SUFFIXES, kind_of
from glitchscope.files.opening import open_unzipped
from glitchscope_worker.readers import frames
from glitchscope_worker.readers.detectors import UNKNOWN_DETECTOR, detector_in_name, is_strain

STRAIN_SUFFIXES = (*SUFFIXES["hdf5"], *SUFFIXES["frames"], ".txt.gz")
LOWEST_RATE, HIGHEST_RATE = 1024, 16384

_Chooser = Callable[[Sequence[str]], list[str]]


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
                with open_unzipped(Path(self.path), "rt") as text:
                    samples = np.loadtxt(text, skiprows=3 + first, max_rows=last - first, ndmin=1)
            else:
                with h5py.File(self.path) as file:
                    gwosc = self.format == "gwosc"
                    samples = (file["strain/Strain"] if gwosc else _series(file)[self.channel])[
                        first:last
                    ]
        if len(samples) != last - first:
            raise UnreadableError(self.path, "is shorter than its header says")
        return samples


def inspect_strain(
    path: Path, wanted: Sequence[str], usual: Sequence[str] = ()
) -> list[StrainFile]:
    """Describe a file's `wanted` channels, or else its `usual` ones, or its one strain channel."""
    kind, choose = kind_of(path.name), partial(_choose, path, wanted=wanted, usual=usual)
    with reading(path):
        if kind == "frames":
            return list(_inspect_frames(path, choose))
        if kind == "text":
            return [_inspect_text(path, choose)]
        if kind == "hdf5" or h5py.is_hdf5(path):
            with h5py.File(path) as file:
                return list(_inspect_hdf5(path, file, choose))
    raise UnreadableError(path, f"is not a strain file (expected {', '.join(STRAIN_SUFFIXES)})")


def is_strain_text(path: Path) -> bool:
    return "samples per second" in _text_header(path)


def is_simulated(file: StrainFile) -> bool:
    """Say whether a file's channel or description calls it simulated."""
    words = file.channel
    if file.format == "gwosc":
        with reading(file.path), h5py.File(file.path) as opened:
            words = _text(opened["meta/Description"][()]) if "meta/Description" in opened else ""
    return sounds_simulated(words)


def sounds_simulated(words: str) -> bool:
    return bool(re.search(r"SIMULAT|FAKE|MOCK|(^|[:_-])SIM([_-]|$)", words.upper()))


def stream(channel: str) -> str:
    """Return one name for GWOSC's strain, which its frames name and its other files do not."""
    return re.sub(r":(GW|L)OSC-.*STRAIN$", ":GWOSC-STRAIN", channel)


def is_channel(wanted: str, channel: str) -> bool:
    return channel in (wanted, stream(wanted))


def _choose(
    path: Path, channels: Sequence[str], wanted: Sequence[str], usual: Sequence[str]
) -> list[str]:
    listing = ", ".join(channels[:12]) + (", ..." if len(channels) > 12 else "")
    if not channels:
        raise UnreadableError(path, "holds no strain")
    if wanted:
        chosen = [name for name in channels if any(is_channel(ask, name) for ask in wanted)]
        if not chosen:
            raise UnreadableError(path, f"has no channel {' or '.join(wanted)}; it has {listing}")
        return chosen
    if chosen := [name for name in channels if stream(name) in map(stream, usual)]:
        return chosen
    strain = list(filter(is_strain, channels))
    if usual and not strain:
        raise UnreadableError(path, f"has no channel {' or '.join(usual)}; it has {listing}")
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
    prefix = re.match(r"(\w\w):", channel)
    ifo = prefix[1] if prefix else detector_in_name(path.name) or UNKNOWN_DETECTOR
    start = float(start)
    return StrainFile(str(path), form, channel, ifo, rate, start, start + count / rate)


def _inspect_hdf5(path: Path, file: h5py.File, choose: _Chooser) -> Iterator[StrainFile]:
    if "strain/Strain" in file:
        data = file["strain/Strain"]
        (channel,) = choose([f"{_text(file['meta/Detector'][()])}:GWOSC-STRAIN"])
        yield _describe(
            path, "gwosc", channel, data.attrs["Xstart"], data.attrs["Xspacing"], len(data)
        )
        return
    series = _series(file)
    for channel in choose(list(series)):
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


def _text_header(path: Path) -> str:
    with open_unzipped(path) as file:
        return b" ".join(file.readline(1000) for _ in range(3)).decode(errors="replace")


def _inspect_text(path: Path, choose: _Chooser) -> StrainFile:
    pattern = r"for (\w\d).*?(\d+) samples per second.*GPS (\d+) duration (\d+)"
    match = re.search(pattern, _text_header(path), re.DOTALL)
    if match is None:
        raise UnreadableError(path, "lacks the three header lines of a GWOSC text file")
    (channel,) = choose([f"{match[1]}:GWOSC-STRAIN"])
    rate, start, seconds = map(int, match.groups()[1:])
    return _describe(path, "text", channel, start, 1 / max(rate, 1), seconds * rate)


def _inspect_frames(path: Path, choose: _Chooser) -> Iterator[StrainFile]:
    for channel in choose(frames.channel_names(path)):
        for start, seconds, step in frames.spans(path, channel):
            yield _describe(path, "gwf", channel, start, step, round(seconds / step))


def _text(value: bytes | str) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
