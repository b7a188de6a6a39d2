"""Sets of GPS times, as arrays of shape (segments, 2): sorted, apart, and open at each end."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Intervals = NDArray[np.float64]

LATEST_GPS = 4e9  # in 2106
_TOUCHING = 1e-6  # a GPS time in float64 is good to a quarter of this


def union(pairs: ArrayLike) -> Intervals:
    """Sort pairs of a start and an end, and join those that touch."""
    segments = np.asarray(pairs, np.float64).reshape(-1, 2)
    segments = segments[segments[:, 1] - segments[:, 0] > _TOUCHING]
    if not len(segments):
        return segments
    starts, ends = segments[np.argsort(segments[:, 0])].T
    ends = np.maximum.accumulate(ends)
    apart = starts[1:] > ends[:-1] + _TOUCHING
    return np.column_stack([starts[np.r_[True, apart]], ends[np.r_[apart, True]]])


def intersection(first: Intervals, second: Intervals) -> Intervals:
    edges = np.unique(np.r_[first.ravel(), second.ravel()])
    inside = contains(first, edges[:-1]) & contains(second, edges[:-1])
    return union(np.column_stack([edges[:-1], edges[1:]])[inside])


def difference(first: Intervals, second: Intervals) -> Intervals:
    return intersection(first, np.r_[-np.inf, second.ravel(), np.inf].reshape(-1, 2))


def contains(segments: Intervals, times: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(np.searchsorted(segments.ravel(), np.asarray(times), "right") % 2 == 1)


def seconds(segments: Intervals) -> float:
    return float(np.diff(segments).sum())
