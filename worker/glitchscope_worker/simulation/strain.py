"""Write simulated strain files, one for each stretch in which the detector is locked."""

import csv
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import fft

from glitchscope_worker.simulation.families import Family
from glitchscope_worker.simulation.waveforms import RATE, TIME, Rng, Wave, normalised

CHANNEL = "K1:SIMULATED-STRAIN"
FIRST_GPS = 1270281618  # the start of O3GK
LOCK_SECONDS = 2048
LOCK_LOSS_SECONDS = 152
MARGIN_SECONDS = 12
LEAST_SPACING = 8.0


def simulate(
    folder: Path,
    families: Sequence[Family],
    counts: Sequence[int],
    seed: int,
    spacing: float = 14.0,
    progress: Callable[[int], None] = lambda done: None,
    dtype: DTypeLike = np.float32,
    first_gps: int = FIRST_GPS,
) -> None:
    """Write gwpy-style HDF5 strain and `truth.csv` (time, family, snr) into `folder`.

    `counts` glitches of each family come in random order, on average `spacing` seconds apart.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(np.repeat(np.arange(len(families)), counts))
    clock = np.cumsum(LEAST_SPACING + rng.exponential(spacing - LEAST_SPACING, len(order)))
    locks, offsets = np.divmod(clock, LOCK_SECONDS - 2 * MARGIN_SECONDS)
    centres = np.round((offsets + MARGIN_SECONDS) * RATE).astype(int)
    folder.mkdir(parents=True, exist_ok=True)
    truth = []
    # One file is coloured and written while the next is drawn.
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: None)
        for lock in np.unique(locks):
            start = first_gps + int(lock) * (LOCK_SECONDS + LOCK_LOSS_SECONDS)
            here = locks == lock
            seconds = int(np.clip(centres[here][-1] // RATE + 2 * MARGIN_SECONDS, 64, LOCK_SECONDS))
            whitened = rng.standard_normal(seconds * RATE)
            for centre, index in zip(centres[here], order[here], strict=True):
                family = families[index]
                snr = _draw_snr(rng, *family.snr)
                first = centre - len(TIME) // 2
                whitened[first : first + len(TIME)] += snr * normalised(family.shape(rng))
                truth.append((f"{start + centre / RATE:.4f}", family.name, f"{snr:.2f}"))
            writing.result()
            path = folder / f"K-K1_SIMULATED-{start}-{seconds}.h5"
            writing = pool.submit(_write, path, start, whitened, dtype)
            progress(len(truth))
        writing.result()
    with (folder / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("time", "family", "snr"), *truth])


def _draw_snr(rng: Rng, low: float, high: float) -> float:
    """Draw from a power law of index -2, so that quiet glitches outnumber loud ones."""
    return low / (1 - rng.random() * (1 - low / high))


@lru_cache(maxsize=1)
def _colour(count: int) -> NDArray[np.float32]:
    """Return a spectrum that resembles KAGRA's in O3GK. It is not a measurement."""
    f = np.maximum(fft.rfftfreq(count, 1 / RATE), 7)
    asd = np.hypot(3e-22 * np.hypot(1, f / 750), 4e-20 * (f / 25) ** -3)
    for line, height, width in ((60, 15, 0.15), (120, 6, 0.15), (176, 20, 0.25), (352, 12, 0.3)):
        asd *= 1 + height * width**2 / ((f - line) ** 2 + width**2)
    return np.asarray(asd * np.sqrt(RATE / 2), np.float32)


def _write(path: Path, start: int, whitened: Wave, dtype: DTypeLike) -> None:
    spectrum = fft.rfft(whitened.astype(np.float32), overwrite_x=True)
    spectrum *= _colour(len(whitened))
    strain = fft.irfft(spectrum, overwrite_x=True)
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset(CHANNEL, data=strain.astype(dtype, copy=False))
        dataset.attrs.update(
            name=CHANNEL, channel=CHANNEL, x0=float(start), dx=1 / RATE, xunit="s", unit=""
        )
