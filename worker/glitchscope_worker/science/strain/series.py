"""Contiguous strain, and how it is cut into chunks for whitening."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

CHUNK_SECONDS = 64
SHORTEST_SECONDS = 32  # on less, the noise estimate is poor enough to make false triggers
EDGE_SECONDS = 2  # at either end of the data, spoilt by the taper and the whitening filter
# Why a time was not analysed. More strain beside it can change these two.
EDGE_REASON = "edge of the data"
SHORT_REASON = f"shorter than {SHORTEST_SECONDS} s"


@dataclass(frozen=True)
class Series:
    """Evenly sampled strain: `rate` samples a second from GPS time `start`."""

    start: float
    rate: int
    samples: NDArray[np.float64]

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @property
    def end(self) -> float:
        return self.start + self.duration

    def cut(self, first: int, last: int) -> "Series":
        """Return the samples with indices from `first` up to `last`."""
        return Series(self.start + first / self.rate, self.rate, self.samples[first:last])


@dataclass(frozen=True)
class Chunk:
    """Strain that is whitened as one, and the GPS times that it answers for."""

    series: Series
    start: float
    end: float


def chunks(
    series: Series, start: float, end: float, overlap: float, origin: float
) -> Iterator[Chunk]:
    """Cover the GPS times from `start` to `end` with chunks of `series`.

    The chunks lie on a grid that begins at GPS time `origin`, so results do not depend on how
    strain was cut into files or shared among workers.
    At the edge of the data a chunk slides inward and keeps its length, because whitening on
    less data inflates the noise.
    """
    seconds = min(CHUNK_SECONDS, len(series.samples) // series.rate)
    stride, length = seconds - overlap, seconds * series.rate
    owned: dict[int, tuple[float, float]] = {}
    zero = origin + overlap / 2
    for cell in range(math.floor((start - zero) / stride), math.ceil((end - zero) / stride)):
        first = round((origin + cell * stride - series.start) * series.rate)
        first = min(max(first, 0), len(series.samples) - length)
        low = owned[first][0] if first in owned else max(zero + cell * stride, start)
        owned[first] = (low, min(zero + (cell + 1) * stride, end))
    for first, (low, high) in owned.items():
        yield Chunk(series.cut(first, first + length), low, high)


def split_valid(series: Series) -> Iterator[tuple[Series, str | None]]:
    """Split strain into runs, each with the reason why it is not data, or None if it is."""
    samples = series.samples
    kind = (~np.isfinite(samples)).astype(np.int8)
    # A lone repeated value is chance; a sixteenth of a second of them is a dropout.
    edges = np.flatnonzero(np.diff(samples[1:] == samples[:-1], prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2] + 1
    long = stops - starts >= series.rate // 16
    for first, last in zip(starts[long], stops[long], strict=True):
        if not kind[first]:
            kind[first:last] = 2 if samples[first] == 0 else 3
    reasons = (None, "no data (NaN)", "all zero", "constant")
    cuts = [0, *(np.flatnonzero(kind[1:] != kind[:-1]) + 1).tolist(), len(samples)]
    for first, last in pairwise(cuts):
        yield series.cut(first, last), reasons[kind[first]]
