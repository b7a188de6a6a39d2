"""Spectral clustering with a Gaussian affinity, without ever forming the affinity matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, eigsh

Floats = NDArray[np.float64]

MOST_RANK = 768
TOLERANCE = 1e-7


def spectral_embedding(points: NDArray[np.floating], components: int, seed: int) -> Floats:
    """Return the coordinates (points, components) whose first k columns k-means should cluster.

    The affinity is exp(-d^2 / 2s^2), where s^2 is the median squared distance between points.
    Like scikit-learn, it leaves out each point's affinity with itself.
    """
    rng = np.random.default_rng(seed)
    centred = points - points.mean(0, dtype=np.float64)
    factor = _factorise(centred / np.sqrt(median_squared_distance(centred, rng)))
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


def _factorise(points: Floats) -> Floats:
    """Return F (rank, points) with F.T @ F close to the affinity, by pivoted Cholesky.

    In three dimensions a rank near 200 meets the tolerance. Latents can need more than
    `MOST_RANK`, and then lose the finest detail of the affinity.
    """
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    factor = np.empty((min(MOST_RANK, len(points)), len(points)))
    residual = np.ones(len(points))
    for rank in range(len(factor)):
        pivot = int(residual.argmax())
        if residual[pivot] < TOLERANCE:
            return factor[:rank]
        row = np.exp(points @ points[pivot] - half_norms - half_norms[pivot])
        factor[rank] = (row - factor[:rank, pivot] @ factor[:rank]) / np.sqrt(residual[pivot])
        residual -= factor[rank] ** 2
    return factor
