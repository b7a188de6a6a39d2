"""The Q-transform that the search and the scans share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.kernels import median
from glitchscope_worker.science.strain.tiling import SQRT_11, Plane
from glitchscope_worker.science.strain.whitening import energy


@dataclass(frozen=True)
class Band:
    """Rows of one plane that have equally many tiles, and so share an FFT.

    Tile `i` of a row is centred `i / tiles` of the way through the data.
    """

    rows: NDArray[np.int64]  # their numbers in the plane
    frequencies: NDArray[np.float64]
    tiles: int
    first_bins: Tensor  # (rows,)
    windows: Tensor  # (rows, bins of the widest window), complex to spare a cast per call

    def raw(self, spectra: Tensor) -> Tensor:
        """Turn spectra (..., bins) into tile energies (..., rows, tiles)."""
        each = torch.arange(0, spectra.numel(), spectra.shape[-1], device=spectra.device)
        picked = self._pick(spectra, (each[:, None] + self.first_bins).flatten())
        return self._transform(picked.view(*spectra.shape[:-1], *self.windows.shape), self.windows)

    def raw_of(self, spectra: Tensor, which: Tensor, rows: Tensor) -> Tensor:
        """Return `raw(spectra)[which, rows]`, without working out the others."""
        which, rows = which.to(spectra.device), rows.to(spectra.device)
        picked = self._pick(spectra, which * spectra.shape[-1] + self.first_bins[rows])
        return self._transform(picked, self.windows.index_select(0, rows))

    def _pick(self, spectra: Tensor, first_bins: Tensor) -> Tensor:
        return spectra.flatten().unfold(0, self.windows.shape[1], 1).index_select(0, first_bins)

    def _transform(self, picked: Tensor, windows: Tensor) -> Tensor:
        # Only the modulus is kept, so each window may sit anywhere among its zeros.
        picked *= windows
        # A window wider than the row wraps round it, which gives some of a finer row's tiles.
        wrapped = picked[..., : self.tiles]
        turns, rest = divmod(picked.shape[-1], self.tiles)
        if turns > 1:
            parts = torch.view_as_real(picked[..., : turns * self.tiles].unflatten(-1, (turns, -1)))
            wrapped = torch.view_as_complex(parts.sum(-3))
        if turns and rest:
            wrapped[..., :rest] += picked[..., -rest:]
        return energy(torch.fft.ifft(wrapped, self.tiles, norm="forward"))


def over_median(tiles: Tensor) -> Tensor:
    """Return the factor (..., rows, 1) that gives each row of energies a median of 1."""
    return median(tiles).clamp_min_(1e-20).reciprocal_()


def stands_out(tiles: Tensor, times: float) -> Tensor:
    """Return which rows' peaks may be more than so many `times` their median.

    Counting the tiles below that share of the peak costs far less than finding the median.
    """
    below = torch.lt(tiles, tiles.amax(-1, keepdim=True) / times, out=torch.empty_like(tiles))
    return 2 * below.sum(-1) >= tiles.shape[-1]


@lru_cache(maxsize=48)
def bands(plane: Plane, duration: int, rate: int, device: torch.device) -> list[Band]:
    """Return a plane's bands from low to high frequency, for `duration` seconds of data."""
    counts = plane.tile_counts(duration)
    return group_rows(plane, duration, rate, device, np.arange(len(counts)), counts, int)


def group_rows(
    plane: Plane,
    duration: int,
    rate: int,
    device: torch.device,
    rows: NDArray[np.int64],
    counts: NDArray[np.int64],
    tiles: Callable[[int], int],
) -> list[Band]:
    """Make a band of the rows with each count of tiles, of which `tiles(count)` are worked out."""
    return [
        make_band(plane, duration, rows[counts == count], tiles(count), duration, rate, device)
        for count in np.unique(counts).tolist()
    ]


def make_band(
    plane: Plane,
    duration: int,
    rows: NDArray[np.int64],
    tiles: int,
    seconds: int,
    rate: int,
    device: torch.device,
) -> Band:
    """Return rows of a plane as laid out for `duration` seconds, to transform `seconds` of them.

    Energies are on one scale, whatever the length of the data.
    """
    frequencies, bins = plane.frequencies(duration)[rows], seconds * rate // 2 + 1
    # gwpy centres each window one bin above the row's frequency. Following it costs
    # 1/64 Hz and makes the two comparable tile for tile.
    centre = (np.round(frequencies * duration) + 1) * (seconds / duration)
    reach = frequencies * seconds * SQRT_11 / plane.q
    width = min(2 * int(reach.max()) + 3, bins)
    first = np.clip(np.round(centre).astype(np.int64) - width // 2, 0, bins - width)
    x = (first[:, None] + np.arange(width) - centre[:, None]) / reach[:, None]
    bisquare = np.clip(1 - x**2, 0, None) ** 2
    windows = torch.from_numpy(bisquare / (seconds * rate)).to(device, torch.complex64)
    return Band(rows, frequencies, tiles, torch.from_numpy(first).to(device), windows)
