"""Where the tiles of a Q-transform lie (Chatterji 2005), as Omicron and gwpy place them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SQRT_11 = math.sqrt(11)


@dataclass(frozen=True)
class Plane:
    """Tiles of one Q, in rows between two frequencies (Hz)."""

    q: float
    fmin: float
    fmax: float
    mismatch: float

    def frequencies(self, duration: int) -> NDArray[np.float64]:
        """Return the centre of each row, for `duration` seconds of data."""
        span = math.log(self.fmax / self.fmin)
        rows = math.ceil(span * math.sqrt(2 + self.q**2) / 2 / _step(self.mismatch))
        centres = self.fmin * np.exp(span * (np.arange(rows) + 0.5) / rows)
        on_bins: NDArray[np.float64] = np.unique(np.floor(centres * duration)) / duration
        return on_bins

    def tile_counts(self, duration: int) -> NDArray[np.int64]:
        """Return the number of tiles in each row, a power of two."""
        least = duration * self.tile_rates(duration)
        return 2 ** np.ceil(np.log2(np.maximum(least, 1))).astype(np.int64)

    def tile_rates(self, duration: int) -> NDArray[np.float64]:
        """Return the fewest tiles a second that each row needs."""
        return 2 * math.pi * self.frequencies(duration) / self.q / _step(self.mismatch)

    def overlap(self) -> float:
        """Return the share of a tile's energy that the next in time or frequency also holds."""
        return math.exp(-(_step(self.mismatch) ** 2))


def q_values(qrange: tuple[float, float], mismatch: float) -> list[float]:
    """Return the Q of each plane that is needed to cover `qrange`."""
    span = math.log(qrange[1] / qrange[0])
    planes = max(1, math.ceil(span / math.sqrt(2) / _step(mismatch)))
    return [qrange[0] * math.exp(span * (plane + 0.5) / planes) for plane in range(planes)]


def highest_frequency(q: float, rate: int) -> float:
    """Return the frequency above which a tile's window would pass Nyquist."""
    return rate / 2 / (1 + SQRT_11 / q)


def working_rate(planes: list[Plane], rate: int) -> int:
    """Halve a sample rate for as long as every tile stays below Nyquist."""
    while planes and rate % 2 == 0:
        if any(plane.fmax > 0.9 * highest_frequency(plane.q, rate // 2) for plane in planes):
            break
        rate //= 2
    return rate


def _step(mismatch: float) -> float:
    return 2 * math.sqrt(mismatch / 3)
