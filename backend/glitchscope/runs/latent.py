"""Distances in latent space, with NumPy alone."""

import numpy as np
from numpy.typing import NDArray

from glitchscope.runs.points import Floats, Indices, Points

Latents = NDArray[np.float32]


def squared_distances(queries: Latents, targets: Latents) -> Latents:
    """Return a (queries, targets) matrix."""
    squares: Latents = queries @ (-2 * targets.T)
    squares += np.einsum("ij,ij->i", targets, targets)
    squares += np.einsum("ij,ij->i", queries, queries)[:, None]
    return np.maximum(squares, 0, out=squares)


def look_alikes(points: Points, place: int, count: int) -> tuple[Indices, Floats]:
    """Return the places of the glitches nearest to one, and their distances."""
    lengths = points.squared_lengths
    squares = np.maximum(points.latent @ (-2 * points.latent[place]) + lengths + lengths[place], 0)
    squares[place] = np.nan  # which sorts last, like the glitches with no latent
    count = min(count, int(points.embedded.sum()) - 1)
    nearest = np.argpartition(squares, count)[:count]
    nearest = nearest[np.argsort(squares[nearest], kind="stable")]
    return nearest, np.sqrt(squares[nearest], dtype=np.float64)
