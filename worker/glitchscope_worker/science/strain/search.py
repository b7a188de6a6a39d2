"""Find excess power in strain, as Omicron does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.strain.qtransform import Band, bands
from glitchscope_worker.science.strain.series import Series, chunks
from glitchscope_worker.science.strain.tiling import Plane, highest_frequency, q_values
from glitchscope_worker.science.strain.whitening import whiten

OVERLAP_SECONDS = 4

# A tile, or a group of tiles: the loudest one's peak, and the extent of them all.
TRIGGER = np.dtype([(name, "f8") for name in ("time", "frequency", "q", "snr", "start", "end")])
Triggers = NDArray[np.void]


@dataclass(frozen=True)
class Search:
    """What to look for. Frequencies are in Hz, and `merge_window` in seconds."""

    qrange: tuple[float, float]
    frange: tuple[float, float]
    mismatch: float
    snr_threshold: float
    merge_window: float
    group_fragments: bool = False

    def planes(self, rate: int) -> list[Plane]:
        """Return the planes, each with its band cut short of Nyquist."""
        low, high = self.frange
        planes = (
            Plane(q, low, min(high, highest_frequency(q, rate)), self.mismatch)
            for q in q_values(self.qrange, self.mismatch)
        )
        return [plane for plane in planes if plane.fmax > low]


def find_triggers(
    series: Series, start: float, end: float, origin: float, search: Search, device: torch.device
) -> Triggers:
    """Return the triggers between two GPS times of gap-free strain, in time order.

    Chunks are counted from `origin`: like Omicron, pass the time at which the files begin.
    """
    found = [np.empty(0, TRIGGER)]
    for chunk in chunks(series, start, end, OVERLAP_SECONDS, origin):
        data = chunk.series
        spectrum = whiten(torch.from_numpy(data.samples).to(device), data.rate, search.frange[0])
        tiles = np.concatenate(list(_loud_tiles(spectrum, data, search)))
        owned = (tiles["time"] >= chunk.start) & (tiles["time"] < chunk.end)
        found.append(merge(tiles[owned], search.merge_window))
    return merge(np.concatenate(found), search.merge_window)


def merge(tiles: Triggers, window: float) -> Triggers:
    """Join tiles that are within `window` seconds of each other; the loudest speaks for all."""
    if not len(tiles):
        return tiles
    tiles = tiles[np.argsort(tiles["start"], kind="stable")]
    reached = np.maximum.accumulate(tiles["end"])
    opens = np.r_[True, tiles["start"][1:] - reached[:-1] > window]
    first, group = np.flatnonzero(opens), np.cumsum(opens) - 1
    peaks = np.flatnonzero(tiles["snr"] == np.maximum.reduceat(tiles["snr"], first)[group])
    merged: Triggers = tiles[peaks[np.unique(group[peaks], return_index=True)[1]]]
    merged["start"] = tiles["start"][first]
    merged["end"] = np.maximum.reduceat(tiles["end"], first)
    return merged


def _loud_tiles(spectrum: Tensor, data: Series, search: Search) -> Iterator[Triggers]:
    yield np.empty(0, TRIGGER)
    for plane in search.planes(data.rate):
        for band in bands(plane, round(data.duration), data.rate, spectrum.device):
            yield _above(band, band.energies(spectrum), data, search.snr_threshold)


def _above(band: Band, energies: Tensor, data: Series, snr_threshold: float) -> Triggers:
    # Noise energy has median 1 here. Omicron scales it to mean 2, and takes that mean away.
    scale = 2 * math.log(2)
    threshold = (snr_threshold**2 + 2) / scale
    # Nearly all tiles are quiet, and a maximum is ten times cheaper than a comparison.
    blocks = energies.view(-1, min(band.tiles, 64))
    loud = (blocks.amax(1) > threshold).nonzero()[:, 0]
    values = blocks[loud].cpu().numpy()
    block, offset = np.nonzero(values > threshold)
    row, column = np.divmod(loud.cpu().numpy()[block] * blocks.shape[1] + offset, band.tiles)

    step = data.duration / band.tiles
    tiles = np.empty(len(row), TRIGGER)
    tiles["time"] = data.start + column * step
    tiles["start"], tiles["end"] = tiles["time"] - step / 2, tiles["time"] + step / 2
    tiles["frequency"], tiles["q"] = band.frequencies[row], band.q
    tiles["snr"] = np.sqrt(scale * values[block, offset].astype(np.float64) - 2)
    return tiles
