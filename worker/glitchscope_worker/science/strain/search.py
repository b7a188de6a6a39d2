"""Find excess power in strain, as Omicron does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from glitchscope_worker.science.batching import batch_size, in_batches, upload
from glitchscope_worker.science.strain.qtransform import (
    Band,
    bands,
    group_rows,
    over_median,
    stands_out,
)
from glitchscope_worker.science.strain.series import Chunk, Series, chunks
from glitchscope_worker.science.strain.tiling import (
    Plane,
    highest_frequency,
    q_values,
    working_rate,
)
from glitchscope_worker.science.strain.whitening import whiten

OVERLAP_SECONDS = 4
SKETCHED_FROM = 4096  # tiles; shorter rows cost little, and their medians differ more by chance
SKETCH_MARGIN = 0.75  # for the noise, which a tile and its neighbours do not wholly share
# Noise energy has median 1 here. Omicron scales it to mean 2, and takes that mean away.
_SCALE = 2 * math.log(2)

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
    planes = search.planes(series.rate)
    rate = working_rate(planes, series.rate)
    parts = list(chunks(series, start, end, OVERLAP_SECONDS, origin))

    def triggers_in(some: slice) -> Triggers:
        samples = upload([chunk.series.samples for chunk in parts[some]], device)
        spectra = whiten(samples, series.rate, search.frange[0], rate)
        found = [np.empty(0, TRIGGER)]
        for plane in planes:
            found += _loud_tiles(spectra, rate, parts[some], plane, search.snr_threshold)
        return merge(np.concatenate(found), search.merge_window)

    batches = in_batches(triggers_in, len(parts), batch_size(device, cpu=1, gpu=32))
    return merge(np.concatenate([np.empty(0, TRIGGER), *batches]), search.merge_window)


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


def _loud_tiles(
    spectra: Tensor, rate: int, parts: list[Chunk], plane: Plane, snr_threshold: float
) -> Iterator[Triggers]:
    """Yield the tiles above the threshold, among the times that each chunk answers for."""
    duration = round(parts[0].series.duration)
    threshold = (snr_threshold**2 + 2) / _SCALE
    begins, starts, ends = np.array([(c.series.start, c.start, c.end) for c in parts]).T
    wanted = _worth_searching(spectra, rate, duration, plane, threshold)
    for band in bands(plane, duration, rate, spectra.device):
        chunk, row = np.nonzero(wanted[:, band.rows])
        if not len(row):
            continue
        raw = band.raw_of(spectra, torch.from_numpy(chunk), torch.from_numpy(row))
        loud = stands_out(raw, threshold).nonzero()[:, 0]
        if not len(loud):
            continue
        raw, kept = raw.index_select(0, loud), loud.cpu().numpy()
        chunk, row = chunk[kept], row[kept]
        which, column, values = _above(raw.mul_(over_median(raw)), threshold)
        chunk, step = chunk[which], duration / band.tiles
        tiles = np.empty(len(which), TRIGGER)
        tiles["time"] = begins[chunk] + column * step
        tiles["start"], tiles["end"] = tiles["time"] - step / 2, tiles["time"] + step / 2
        tiles["frequency"], tiles["q"] = band.frequencies[row[which]], plane.q
        tiles["snr"] = np.sqrt(_SCALE * values.astype(np.float64) - 2)
        yield tiles[(tiles["time"] >= starts[chunk]) & (tiles["time"] < ends[chunk])]


def _worth_searching(
    spectra: Tensor, rate: int, duration: int, plane: Plane, threshold: float
) -> NDArray[np.bool_]:
    """Return which rows (chunks, rows) may hold a tile above the threshold.

    Most of the tiles are in high rows that no glitch reaches. Tiles overlap, so a loud one
    shows in a sketch of every other tile of every other row, at a quarter of the cost.
    """
    count = bands(plane, duration, rate, spectra.device)[-1].rows[-1] + 1
    wanted = np.ones((len(spectra), count), bool)
    sketch = _sketch(plane, duration, rate, spectra.device)
    if not sketch:
        return wanted
    rows = np.concatenate([band.rows for band in sketch])
    level = SKETCH_MARGIN * plane.overlap() ** 2 * threshold
    loud = torch.cat([stands_out(band.raw(spectra), level) for band in sketch], 1)
    wanted[:, rows[0] :] = False
    wanted[:, rows] = loud.cpu().numpy()
    beside = wanted.copy()
    beside[:, 1:] |= wanted[:, :-1]
    beside[:, :-1] |= wanted[:, 1:]
    return beside


@lru_cache(maxsize=48)
def _sketch(plane: Plane, duration: int, rate: int, device: torch.device) -> list[Band]:
    counts = plane.tile_counts(duration)
    rows = np.flatnonzero(counts >= SKETCHED_FROM)
    rows = np.union1d(rows[::2], rows[-1:])
    return group_rows(plane, duration, rate, device, rows, counts[rows], lambda n: n // 2)


def _above(
    energies: Tensor, threshold: float
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float32]]:
    """Return the row, column and value of each energy above the threshold."""
    # Nearly all tiles are quiet, and a maximum is ten times cheaper than a comparison.
    blocks = energies.view(-1, min(energies.shape[1], 64))
    loud = (blocks.amax(1) > threshold).nonzero()[:, 0]
    values = blocks[loud].cpu().numpy()
    block, offset = np.nonzero(values > threshold)
    row, column = np.divmod(loud.cpu().numpy()[block] * blocks.shape[1] + offset, energies.shape[1])
    return row, column, values[block, offset]
