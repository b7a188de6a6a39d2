"""Draw Q-scans of triggers, with Gravity Spy's conventions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, SCAN_SIZE, VIEW_SIZE
from glitchscope_worker.science.images import encode
from glitchscope_worker.science.strain.qtransform import bands
from glitchscope_worker.science.strain.series import Series, chunks
from glitchscope_worker.science.strain.tiling import Plane, highest_frequency, q_values
from glitchscope_worker.science.strain.whitening import whiten

# The longest window reaches 2 s from its trigger, and the outer 2 s of a chunk are spoilt.
OVERLAP_SECONDS = 8
PLANE_CHOICE_SECONDS = 0.25


@dataclass(frozen=True)
class Layout:
    """The planes and frequency axes (Hz) that all the scans of a dataset share.

    `frange` is the axis of the scans that people see. `common_frange` is the part of it that
    every sample rate in the dataset reaches; networks see only that part, so that they cannot
    tell glitches apart by their rate.
    """

    qrange: tuple[float, float]
    mismatch: float
    frange: tuple[float, float]
    common_frange: tuple[float, float]

    def planes(self, rate: int) -> list[Plane]:
        qs = q_values(self.qrange, self.mismatch)
        top = min(self.frange[1], highest_frequency(qs[0], rate))
        return [Plane(q, self.frange[0], top, self.mismatch) for q in qs]


@dataclass(frozen=True)
class Scans:
    """Log-encoded energies of some glitches. Row 0 of an image is its lowest frequency."""

    images: NDArray[np.uint8]  # (glitches, 4 durations, 224, 224), on the loudest plane
    views: NDArray[np.uint8]  # (glitches, 2 planes, 4 durations, 64, 64), for the default recipe
    q: NDArray[np.float64]  # (glitches,), the plane of `images`


def draw_scans(
    series: Series, times: NDArray[np.float64], layout: Layout, device: torch.device
) -> Iterator[Scans]:
    """Yield the scans of sorted GPS times in gap-free strain, a chunk's worth at a time."""
    if not len(times):
        return
    for chunk in chunks(series, times[0] - 1e-3, times[-1] + 1e-3, OVERLAP_SECONDS, origin=0):
        data = chunk.series
        offsets = times[(times >= chunk.start) & (times < chunk.end)] - data.start
        if len(offsets):
            samples = torch.from_numpy(data.samples).to(device)
            spectrum = whiten(samples, data.rate, layout.frange[0])
            yield scan_whitened(spectrum, data.rate, offsets, layout)


def scan_whitened(
    spectrum: Tensor, rate: int, offsets: NDArray[np.float64], layout: Layout
) -> Scans:
    """Draw the scans at `offsets` seconds into the whitened data whose `rfft` is given."""
    duration = round(2 * (len(spectrum) - 1) / rate)
    centres = torch.from_numpy(offsets).to(spectrum.device)
    planes = [
        _Rows(
            plane,
            duration,
            [b.energies(spectrum) for b in bands(plane, duration, rate, centres.device)],
        )
        for plane in layout.planes(rate)
    ]
    loudest = torch.stack([rows.peak(centres) for rows in planes]).argmax(0)
    images = spectrum.new_empty(
        (len(offsets), len(DURATIONS), SCAN_SIZE, SCAN_SIZE), dtype=torch.uint8
    )
    for index in loudest.unique().tolist():
        chosen = loudest == index
        images[chosen] = planes[index].draw(centres[chosen], layout.frange, SCAN_SIZE)
    # The loudest plane can flip between two glitches of one family, and change the picture.
    # Networks get the lowest and the highest plane of every glitch instead.
    views = [planes[index].draw(centres, layout.common_frange, VIEW_SIZE) for index in (0, -1)]
    qs = np.array([rows.plane.q for rows in planes])
    return Scans(
        images.cpu().numpy(), torch.stack(views, 1).cpu().numpy(), qs[loudest.cpu().numpy()]
    )


@dataclass(frozen=True)
class _Rows:
    """The tile energies of one plane over a whole chunk, as one (rows, tiles) tensor a band."""

    plane: Plane
    duration: int
    energies: list[Tensor]

    def peak(self, centres: Tensor) -> Tensor:
        """Return the energy of the loudest tile near each centre."""
        peaks = []
        for band in self.energies:
            rate = band.shape[1] / self.duration
            reach = int(PLANE_CHOICE_SECONDS * rate)
            near = (centres * rate).round().long()[:, None] + torch.arange(
                -reach, reach + 1, device=band.device
            )
            peaks.append(band[:, near.clamp_(0, band.shape[1] - 1)].amax((0, 2)))
        return torch.stack(peaks).amax(0)

    def draw(self, centres: Tensor, frange: tuple[float, float], size: int) -> Tensor:
        """Return encoded images of shape (centres, durations, size, size)."""
        rows = torch.cat([self._columns(band, centres, size) for band in self.energies], -1)
        to_pixels = _frequency_weights(self.plane, self.duration, frange, size, rows.device)
        amplitude = to_pixels @ rows.mT
        return encode(amplitude.mul_(amplitude))

    def _columns(self, band: Tensor, centres: Tensor, size: int) -> Tensor:
        """Resample a band's rows to amplitudes of shape (centres, durations, size, rows).

        A cubic through energies swings below zero beside a loud tile, and draws black holes.
        """
        count = band.shape[1]
        rate = count / self.duration
        # Where a pixel spans many tiles it shows their mean, or a short glitch could fall
        # between two pixels. Each longer window halves the tiles of the one before.
        most = 2 ** max(0, int(np.log2(rate * DURATIONS[-1] / size)))
        reach = (int(rate * DURATIONS[-1] / 2) // most + 4) * most
        origin = (centres * rate).floor()
        near = origin.long()[:, None] + torch.arange(-reach, reach, device=band.device)
        inside = (near >= 0) & (near < count)
        tiles = band.T[near.clamp(0, count - 1)] * inside[..., None]  # (centres, tiles, rows)
        pixels = (torch.arange(size, device=band.device) + 0.5) / size - 0.5
        shift = (centres * rate - origin).float()[:, None] + reach
        columns, pooled = [], 1
        for seconds in DURATIONS:
            factor = 2 ** max(0, int(np.log2(rate * seconds / size))) // pooled
            if factor > 1:
                tiles = tiles.unflatten(1, (-1, factor)).mean(2)
                pooled *= factor
            position = (shift + pixels * (seconds * rate) - (pooled - 1) / 2) / pooled
            columns.append(_interpolate(tiles.sqrt(), position))
        return torch.stack(columns, 1)


def _interpolate(values: Tensor, position: Tensor) -> Tensor:
    """Sample (batch, n, channels) at fractional indices (batch, m) with a Catmull-Rom cubic."""
    batch, count, channels = values.shape
    below = position.floor()
    t = (position - below).reshape(-1, 1)
    basis, steps = _cubic(values.device)
    weights = ((basis[3] * t + basis[2]) * t + basis[1]) * t + basis[0]
    taps = (below.long()[..., None] + steps).clamp_(0, count - 1)
    taps += count * torch.arange(batch, device=values.device)[:, None, None]
    flat = values.reshape(-1, channels)
    sampled = functional.embedding_bag(
        taps.view(-1, 4), flat, mode="sum", per_sample_weights=weights
    )
    return sampled.view(batch, -1, channels)


@lru_cache(maxsize=4)
def _cubic(device: torch.device) -> tuple[Tensor, Tensor]:
    basis = [[0, 1, 0, 0], [-0.5, 0, 0.5, 0], [1, -2.5, 2, -0.5], [-0.5, 1.5, -1.5, 0.5]]
    return torch.tensor(basis, device=device), torch.arange(-1, 3, device=device)


@lru_cache(maxsize=64)
def _frequency_weights(
    plane: Plane, duration: int, frange: tuple[float, float], size: int, device: torch.device
) -> Tensor:
    """Return the (size, rows) matrix that takes a plane's rows to pixels of a log axis."""
    rows = plane.frequencies(duration)
    fine = math.ceil(len(rows) / size)  # samples to a pixel, so that no row falls between two
    pixels = np.geomspace(*frange, 2 * size * fine + 1)[1::2]
    position = np.interp(np.log(pixels), np.log(rows), np.arange(len(rows)))
    weights: Tensor = _interpolate(
        torch.eye(len(rows))[None], torch.from_numpy(position).float()[None]
    )[0]
    weights[torch.from_numpy(pixels > plane.fmax)] = 0
    return weights.view(size, fine, -1).mean(1).to(device)
