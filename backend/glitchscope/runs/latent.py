"""Distances in latent space, with NumPy alone."""

import numpy as np
from numpy.typing import NDArray

from glitchscope.runs.points import Floats, Indices, Points

Latents = NDArray[np.float32]


def squared_distances(
    queries: Latents, targets: Latents, lengths: Latents | None = None
) -> Latents:
    """Return a (queries, targets) matrix. `lengths` are the targets' squared lengths, if known."""
    squares: Latents = (-2 * queries) @ targets.T
    squares += np.einsum("ij,ij->i", targets, targets) if lengths is None else lengths
    squares += np.einsum("ij,ij->i", queries, queries)[:, None]
    return np.maximum(squares, 0, out=squares)


def look_alikes(points: Points, place: int, count: int) -> tuple[Indices, Floats]:
    """Return the places of the glitches nearest to one, and their distances."""
    (squares,) = squared_distances(points.latent[[place]], points.latent, points.squared_lengths)
    squares[place] = np.nan  # which sorts last, like the glitches with no latent
    count = min(count, int(points.embedded.sum()) - 1)
    nearest = np.argpartition(squares, count)[:count]
    nearest = nearest[np.argsort(squares[nearest], kind="stable")]
    return nearest, np.sqrt(squares[nearest], dtype=np.float64)
