"""The paper's way to choose k: two indices against k, over many seeds, for both its methods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from glitchscope_worker.science.clustering.flat import kmeans
from glitchscope_worker.science.clustering.hierarchy import Ints
from glitchscope_worker.science.clustering.spectral import spectral_embedding

K_VALUES = range(4, 13)
SEEDS = 20
ROWS = 2 * len(K_VALUES)
SILHOUETTE_SAMPLE = 5000


@dataclass(frozen=True)
class SweepRow:
    """Means over the seeds, each with its standard error."""

    method: str
    k: int
    davies_bouldin: float
    davies_bouldin_error: float
    silhouette: float
    silhouette_error: float


def sweep(
    points: NDArray[np.float64], seed: int, on_row: Callable[[int], None] = lambda done: None
) -> tuple[list[SweepRow], NDArray[np.uint8]]:
    """Return a row for each method and k, and the labels (rows, points) that `seed` gives."""
    embedding = spectral_embedding(points, K_VALUES[-1], seed)
    sample = np.random.default_rng(seed).permutation(len(points))[:SILHOUETTE_SAMPLE]
    sampled = torch.from_numpy(points[sample])
    distances = torch.cdist(sampled, sampled).float()
    rows, labels = [], []
    for method in ("spectral", "kmeans"):
        for k in K_VALUES:
            space = np.ascontiguousarray(embedding[:, :k]) if method == "spectral" else points
            trials = [kmeans(space, k, seed + trial, starts=1) for trial in range(SEEDS)]
            indices = np.array([davies_bouldin(points, trial) for trial in trials])
            silhouettes = mean_silhouettes(distances, np.stack(trials)[:, sample])
            rows.append(SweepRow(method, k, *_mean(indices), *_mean(silhouettes)))
            labels.append(kmeans(space, k, seed))
            on_row(len(rows))
    return rows, np.array(labels, np.uint8)


def davies_bouldin(points: NDArray[np.float64], labels: Ints) -> float:
    """Return the mean over clusters of the worst ratio of spread to separation; lower is better."""
    sizes = np.bincount(labels)
    centres = np.stack([np.bincount(labels, axis) for axis in points.T], 1) / sizes[:, None]
    spread = np.bincount(labels, np.linalg.norm(points - centres[labels], axis=1)) / sizes
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float((np.add.outer(spread, spread) / np.where(apart > 0, apart, np.inf)).max(1).mean())


def mean_silhouettes(distances: torch.Tensor, trials: Ints) -> NDArray[np.float64]:
    """Return the mean silhouette of each labelling (trials, points), from one matrix product."""
    own = torch.from_numpy(trials).long().T
    member = torch.nn.functional.one_hot(own).float()  # (points, trials, clusters)
    sums = (distances @ member.flatten(1)).view_as(member)
    sizes = member.sum(0)
    others = (sizes * member).sum(2) - 1
    inside = (sums * member).sum(2) / others
    outside = (sums / sizes).masked_fill((member > 0) | (sizes == 0), torch.inf).amin(2)
    scores = ((outside - inside) / torch.maximum(inside, outside)).nan_to_num(0)
    return (scores * (others > 0)).mean(0).double().numpy()


def _mean(values: NDArray[np.float64]) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))
