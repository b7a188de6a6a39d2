"""Spectral clustering with a Gaussian affinity, without ever forming the affinity matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, eigsh

Floats = NDArray[np.float64]

MOST_RANK = 768
TOLERANCE = 1e-7
CANDIDATES = 128


def spectral_embedding(points: NDArray[np.floating], components: int, seed: int) -> Floats:
    """Return the coordinates (points, components) whose first k columns k-means should cluster.

    The affinity is exp(-d^2 / 2s^2), where s^2 is the median squared distance between points.
    Like scikit-learn, it leaves out each point's affinity with itself.
    """
    rng = np.random.default_rng(seed)
    centred = points - points.mean(0, dtype=np.float64)
    factor = _factorise(centred / np.sqrt(median_squared_distance(centred, rng)), rng)
    own = np.einsum("ij,ij->j", factor, factor)
    degree = np.maximum(factor.sum(1) @ factor - own, TOLERANCE)
    scale = degree**-0.5

    def normalised_affinity(vector: Floats) -> Floats:
        scaled = scale * vector
        product: Floats = scale * ((factor @ scaled) @ factor - own * scaled)
        return product

    count = len(points)
    operator = LinearOperator((count, count), normalised_affinity, dtype=np.float64)
    _, vectors = eigsh(operator, components, which="LA", v0=rng.uniform(-1, 1, count), tol=1e-8)
    embedding: Floats = vectors[:, ::-1] * scale[:, None]
    return embedding


def median_squared_distance(points: Floats, rng: np.random.Generator) -> float:
    """Estimate it from 400,000 random pairs, which is good to about 0.3%."""
    count = len(points)
    squares = []
    for _ in range(-(-400_000 // count)):
        others = (np.arange(count) + rng.integers(1, count, count)) % count
        difference = points - points[others]
        squares.append(np.einsum("ij,ij->i", difference, difference))
    return max(float(np.median(squares)), 1e-30)


def _factorise(points: Floats, rng: np.random.Generator) -> Floats:
    """Return F (rank, points) with F.T @ F close to the affinity, by pivoted Cholesky.

    In three dimensions a rank near 200 meets the tolerance. Latents can need more than
    `MOST_RANK`, and then lose the finest detail of the affinity.
    """
    half_norms = np.einsum("ij,ij->i", points, points)[:, None] / 2
    ones = np.ones_like(half_norms)
    left, right = np.c_[points, -half_norms, ones], np.c_[points, ones, -half_norms]
    factor = np.empty((min(MOST_RANK, len(points)), len(points)))
    residual, rank = np.ones(len(points)), 0

    def unexplained(rows: NDArray[np.int64], columns: NDArray[np.int64] | slice) -> Floats:
        affinity: Floats = np.exp(left[rows] @ right[columns].T)
        affinity -= factor[:rank, rows].T @ factor[:rank, columns]
        return affinity

    # Pivots come in blocks, since one at a time each would read the whole factor from memory.
    # Candidates are drawn at random: those with the greatest residuals all lie together.
    while rank < len(factor) and residual.max() >= TOLERANCE:
        weights = np.where(residual >= TOLERANCE, residual, 0)
        drawn = np.unique(rng.choice(len(points), CANDIDATES, p=weights / weights.sum()))
        least = max(TOLERANCE / 2, residual[drawn].max() / 100)
        triangle, order, count, _ = lapack.dpstrf(unexplained(drawn, drawn), least, lower=1)
        count = min(count, len(factor) - rank)
        if not count:
            break
        new = factor[rank : rank + count]
        rows = unexplained(drawn[order[:count] - 1], slice(None))
        np.matmul(np.linalg.inv(np.tril(triangle[:count, :count])), rows, out=new)
        residual -= np.einsum("ij,ij->j", new, new)
        rank += count
    return factor[:rank]
