"""The Q-transform that the search and the scans share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.order import median
from glitchscope_worker.science.strain.tiling import SQRT_11, Plane
from glitchscope_worker.science.strain.whitening import energy


@dataclass(frozen=True)
class Band:
    """The neighbouring rows of one plane that have equally many tiles, and so share an FFT."""

    q: float
    frequencies: NDArray[np.float64]
    tiles: int
    first_bins: Tensor  # (rows,)
    windows: Tensor  # (rows, bins of the widest window), complex to spare a cast per call

    def energies(self, spectrum: Tensor) -> Tensor:
        """Turn spectra (..., bins) into tile energies (..., rows, tiles), over each row's median.

        Tile `i` of a row is centred `i / tiles` of the way through the data.
        """
        rows, width = self.windows.shape
        padded = spectrum.new_zeros(*spectrum.shape[:-1], rows, self.tiles)
        # Only the modulus is kept, so each window may sit anywhere among its zeros.
        picked = spectrum.unfold(-1, width, 1).index_select(-2, self.first_bins)
        torch.mul(picked, self.windows, out=padded[..., :width])
        tiles = energy(torch.fft.ifft(padded, norm="forward"))
        return tiles.mul_(median(tiles).clamp_min_(1e-20).reciprocal_())


@lru_cache(maxsize=48)
def bands(plane: Plane, duration: int, rate: int, device: torch.device) -> list[Band]:
    """Return a plane's bands from low to high frequency, for `duration` seconds of data."""
    return list(_bands(plane, duration, duration * rate // 2 + 1, device))


def _bands(plane: Plane, duration: int, bins: int, device: torch.device) -> Iterator[Band]:
    frequencies, counts = plane.frequencies(duration), plane.tile_counts(duration)
    for tiles in np.unique(counts).tolist():
        rows = frequencies[counts == tiles]
        # gwpy centres each window one bin above the row's frequency. Following it costs
        # 1/64 Hz and makes the two comparable tile for tile.
        centre = np.round(rows * duration).astype(np.int64) + 1
        reach = rows * duration * SQRT_11 / plane.q
        width = min(2 * int(reach.max()) + 1, tiles, bins)
        first = np.clip(centre - width // 2, 0, bins - width)
        x = (first[:, None] + np.arange(width) - centre[:, None]) / reach[:, None]
        bisquare = np.clip(1 - x**2, 0, None) ** 2
        windows = torch.from_numpy(bisquare / bins).to(device, torch.complex64)
        yield Band(plane.q, rows, tiles, torch.from_numpy(first).to(device), windows)
