"""Draw Q-scans of triggers, with Gravity Spy's conventions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from glitchscope.scanformat import DURATIONS, SCAN_SIZE, VIEW_SIZE
from glitchscope_worker.science.batching import batch_size, in_batches, upload
from glitchscope_worker.science.images import encode
from glitchscope_worker.science.kernels import irfft, rfft
from glitchscope_worker.science.strain.pixels import columns, frequency_weights
from glitchscope_worker.science.strain.qtransform import Band, group_rows, make_band, over_median
from glitchscope_worker.science.strain.series import Series, chunks
from glitchscope_worker.science.strain.tiling import (
    SQRT_11,
    Plane,
    highest_frequency,
    q_values,
    working_rate,
)
from glitchscope_worker.science.strain.whitening import taper, whiten

# The longest window reaches 2 s from its trigger, and the outer 2 s of a chunk are spoilt.
OVERLAP_SECONDS = 8
PLANE_CHOICE_SECONDS = 0.25
MEDIAN_TILES = 2048  # of a row, evenly spread; good to 3%, which is half a step of a scan's bytes
EXCERPT_SECONDS = (5, 8, 16, 32, 64)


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
    """Yield the scans of sorted GPS times in gap-free strain, a few at a time."""
    if not len(times):
        return
    rate = working_rate(layout.planes(series.rate), series.rate)
    parts = []
    for chunk in chunks(series, times[0] - 1e-3, times[-1] + 1e-3, OVERLAP_SECONDS, origin=0):
        first, last = np.searchsorted(times, [chunk.start, chunk.end])
        if last > first:
            parts.append((chunk.series.samples, times[first:last] - chunk.series.start))

    def scans_in(some: slice) -> Scans:
        samples, offsets = zip(*parts[some], strict=True)
        spectra = whiten(upload(samples, device), series.rate, layout.frange[0], rate)
        which = np.repeat(np.arange(len(offsets)), list(map(len, offsets)))
        return scan_whitened(spectra, rate, np.concatenate(offsets), layout, which)

    yield from in_batches(scans_in, len(parts), batch_size(device, cpu=4, gpu=64))


def scan_whitened(
    spectra: Tensor,
    rate: int,
    offsets: NDArray[np.float64],
    layout: Layout,
    which: NDArray[np.int64] | None = None,
) -> Scans:
    """Draw the scans at `offsets` seconds into the whitened data whose `rfft` is given.

    With several spectra (chunks, bins), `which` gives the chunk of each offset. The whole of a
    chunk gives each row its median, but only the seconds around a glitch are transformed in full.
    """
    spectra, device = torch.atleast_2d(spectra), spectra.device
    duration = round(2 * (spectra.shape[1] - 1) / rate)
    planes = layout.planes(rate)
    scales = [
        torch.cat([over_median(b.raw(spectra)) for b in _thinned(p, duration, rate, device)], 1)
        for p in planes
    ]
    lengths = {seconds for p in planes for seconds, _ in _excerpted(p, duration, rate, device)}
    reach = max(lengths) * rate // 2 + 1
    whitened = functional.pad(irfft(spectra, duration * rate), (reach, reach))
    chunk = torch.from_numpy(np.zeros(len(offsets), int) if which is None else which).to(device)
    centres = torch.from_numpy(offsets * rate + reach).to(device)

    def draw(some: slice) -> tuple[Tensor, Tensor, Tensor]:
        near = {s: _excerpts(whitened, chunk[some], centres[some], s, rate) for s in lengths}
        tiles = [
            _Tiles.of(plane, duration, rate, near, scale[chunk[some]])
            for plane, scale in zip(planes, scales, strict=True)
        ]
        loudest = torch.stack([plane.peak() for plane in tiles]).argmax(0)
        images = loudest.new_empty(
            (len(loudest), len(DURATIONS), SCAN_SIZE, SCAN_SIZE), dtype=torch.uint8
        )
        for index in loudest.unique().tolist():
            chosen = (loudest == index).nonzero()[:, 0]
            images[chosen] = tiles[index].only(chosen).draw(layout.frange, SCAN_SIZE)
        # The loudest plane can flip between two glitches of one family, and change the picture.
        # Networks get the lowest and the highest plane of every glitch instead.
        views = [tiles[index].draw(layout.common_frange, VIEW_SIZE) for index in (0, -1)]
        return images.cpu(), torch.stack(views, 1).cpu(), loudest.cpu()

    drawn = in_batches(draw, len(offsets), batch_size(device, cpu=24, gpu=512))
    images, views, loudest = (torch.cat(part).numpy() for part in zip(*drawn, strict=True))
    return Scans(images, views, np.array([plane.q for plane in planes])[loudest])


def _excerpts(whitened: Tensor, chunk: Tensor, centres: Tensor, seconds: int, rate: int) -> Tensor:
    """Return the spectra of `seconds` around some fractional sample numbers.

    Each glitch is at the very middle, so the same matrices take any glitch's tiles to pixels.
    """
    count = seconds * rate
    starts = centres - count / 2
    first = chunk * whitened.shape[1] + starts.long()
    samples = whitened.flatten().unfold(0, count, 1).index_select(0, first)
    spectra = rfft(taper(samples, int((seconds - DURATIONS[-1]) / 4 * rate)))
    turns = torch.arange(spectra.shape[1], device=spectra.device) * (2 * math.pi / count)
    angles = starts.frac().float()[:, None] * turns
    return spectra.mul_(torch.complex(angles.cos(), angles.sin()))


@dataclass(frozen=True)
class _Tiles:
    """One plane's tiles around some glitches."""

    plane: Plane
    duration: int
    bands: list[tuple[float, Tensor]]  # tiles a second, and raw energies (glitches, rows, tiles)
    scale: Tensor  # (glitches, rows, 1), one over each row's median

    @classmethod
    def of(
        cls, plane: Plane, duration: int, rate: int, near: dict[int, Tensor], scale: Tensor
    ) -> "_Tiles":
        excerpted = _excerpted(plane, duration, rate, scale.device)
        return cls(plane, duration, [(b.tiles / s, b.raw(near[s])) for s, b in excerpted], scale)

    def only(self, chosen: Tensor) -> "_Tiles":
        bands = [(rate, energies.index_select(0, chosen)) for rate, energies in self.bands]
        return _Tiles(self.plane, self.duration, bands, self.scale[chosen])

    def peak(self) -> Tensor:
        """Return the energy of the loudest tile near each glitch."""
        peaks = []
        for rate, energies in self.bands:
            middle, reach = energies.shape[2] // 2, int(PLANE_CHOICE_SECONDS * rate)
            peaks.append(energies[..., middle - reach : middle + reach + 1].amax(2))
        return (torch.cat(peaks, 1) * self.scale[..., 0]).amax(1)

    def draw(self, frange: tuple[float, float], size: int) -> Tensor:
        """Return encoded images of shape (glitches, durations, size, size)."""
        rows = torch.cat([columns(energies, rate, size) for rate, energies in self.bands], 1)
        weights = frequency_weights(self.plane, self.duration, frange, size, rows.device)
        amplitude = (weights * self.scale.sqrt().mT) @ rows.flatten(2)
        return encode(amplitude.mul_(amplitude)).view(len(rows), size, -1, size).transpose(1, 2)


@lru_cache(maxsize=48)
def _thinned(plane: Plane, duration: int, rate: int, device: torch.device) -> list[Band]:
    """Return bands over a whole chunk, with just enough tiles for their medians."""
    counts = plane.tile_counts(duration)
    rows = np.arange(len(counts))
    return group_rows(plane, duration, rate, device, rows, counts, partial(min, MEDIAN_TILES))


@lru_cache(maxsize=48)
def _excerpted(
    plane: Plane, duration: int, rate: int, device: torch.device
) -> list[tuple[int, Band]]:
    """Return bands for the data around a glitch, each with the seconds of data that it needs."""
    tile_rates = 2 ** np.ceil(np.log2(plane.tile_rates(duration)))
    excerpted = []
    for tile_rate in np.unique(tile_rates).tolist():
        rows = np.flatnonzero(tile_rates == tile_rate)
        # A tile at the scan's edge reaches this far beyond it, and the last quarter is tapered.
        reach = plane.q / SQRT_11 / plane.frequencies(duration)[rows[0]]
        needed = DURATIONS[-1] + 2 * reach / 0.75
        seconds = next((s for s in EXCERPT_SECONDS if s >= needed), EXCERPT_SECONDS[-1])
        tiles = 2 * math.ceil(seconds * tile_rate / 2)
        excerpted.append((seconds, make_band(plane, duration, rows, tiles, seconds, rate, device)))
    return excerpted
