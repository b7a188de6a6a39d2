"""Resample the tiles around a glitch to the pixels of its scans."""

import math
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope.scanformat import DURATIONS
from glitchscope_worker.science.strain.tiling import Plane


def columns(energies: Tensor, rate: float, size: int) -> Tensor:
    """Resample rows of tiles (..., tiles) to amplitudes (..., durations, size).

    The tiles come at `rate` a second, and the glitch is at tile `tiles / 2`. It is amplitudes that
    are interpolated: a cubic through energies swings below zero beside a loud tile, and draws
    black holes.
    """
    drawn, pooled = [], 1
    for seconds in DURATIONS:
        # Where a pixel spans many tiles it shows their mean, or a short glitch could fall
        # between two pixels. Sums of tiles that do not fit the pixels are shared out among them.
        span = rate * seconds / size
        shared = span > 2 and not span.is_integer()
        while span >= (4 if shared else 2) * pooled:
            energies = energies[..., ::2] + energies[..., 1::2]
            pooled *= 2
        count, device = energies.shape[-1], energies.device
        first, weights = _time_weights(count, pooled, span, size, shared, device)
        under = energies[..., first : first + len(weights)]
        drawn.append((under @ weights).sqrt_() if shared else under.sqrt() @ weights)
    return torch.stack(drawn, -2)


@lru_cache(maxsize=1024)
def _time_weights(
    count: int, pooled: int, span: float, size: int, shared: bool, device: torch.device
) -> tuple[int, Tensor]:
    """Return the first of `count` sums of tiles that the pixels need, and a matrix from there."""
    centres = count / 2 + ((np.arange(size) + 0.5 - size / 2) * span - (pooled - 1) / 2) / pooled
    if shared:
        apart = np.abs(np.arange(count)[:, None] - centres)
        weights = np.clip((span / pooled + 1) / 2 - apart, 0, 1) / span
    else:
        weights = _cubic(centres, count).T / math.sqrt(pooled)
    first, last = np.flatnonzero(weights.any(1))[[0, -1]].tolist()
    return first, torch.from_numpy(weights[first : last + 1]).to(device, torch.float32).contiguous()


@lru_cache(maxsize=64)
def frequency_weights(
    plane: Plane, duration: int, frange: tuple[float, float], size: int, device: torch.device
) -> Tensor:
    """Return the (size, rows) matrix that takes a plane's rows to pixels of a log axis."""
    rows = plane.frequencies(duration)
    fine = math.ceil(len(rows) / size)  # samples to a pixel, so that no row falls between two
    pixels = np.geomspace(*frange, 2 * size * fine + 1)[1::2]
    weights = _cubic(np.interp(np.log(pixels), np.log(rows), np.arange(len(rows))), len(rows))
    weights[pixels > plane.fmax] = 0
    return torch.from_numpy(weights.reshape(size, fine, -1).mean(1)).to(device, torch.float32)


def _cubic(positions: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Return the Catmull-Rom weights (positions, count) that sample at fractional indices."""
    basis = np.array([[0, 1, 0, 0], [-0.5, 0, 0.5, 0], [1, -2.5, 2, -0.5], [-0.5, 1.5, -1.5, 0.5]])
    below, fraction = np.divmod(positions[:, None], 1)
    taps = np.clip(below.astype(np.int64) + np.arange(-1, 3), 0, count - 1)
    weights = np.zeros((len(positions), count))
    np.add.at(weights, (np.arange(len(taps))[:, None], taps), fraction ** np.arange(4) @ basis)
    return weights
