"""Lay latents out in three dimensions with UMAP."""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from umap import UMAP

from glitchscope_worker.science.neighbours import nearest_neighbours

# UMAP's first optimiser, which the paper used, runs on one thread once it has a seed, and its
# spectral start grows faster than n log n. Larger maps get the one that UMAP 0.6 added.
FIRST_OPTIMISER_UP_TO = 10_000


def lay_out(
    latents: Tensor,
    neighbours: int,
    min_dist: float,
    seed: int,
    start: NDArray[np.floating] | None = None,
) -> NDArray[np.float32]:
    """Return a position (glitches, 3) for each latent, beginning from `start` if given."""
    distances, indices = (part.cpu() for part in nearest_neighbours(latents, neighbours - 1))
    # UMAP counts each point as its own first neighbour.
    indices = torch.cat([torch.arange(len(latents))[:, None], indices], 1).int()
    distances = torch.nn.functional.pad(distances, (1, 0))
    reducer = UMAP(
        n_components=3,
        n_neighbors=indices.shape[1],
        min_dist=min_dist,
        random_state=seed,
        init="auto" if start is None else np.array(start, np.float32),
        precomputed_knn=(indices.numpy(), distances.numpy()),
        compatibility_layout=len(latents) <= FIRST_OPTIMISER_UP_TO,
    )
    with warnings.catch_warnings(action="ignore"):  # that `transform`, which is not used, is off
        positions: NDArray[np.float32] = reducer.fit_transform(latents.cpu().numpy())
    return positions


if __name__ == "__main__":  # fills numba's cache
    for count in (100, FIRST_OPTIMISER_UP_TO + 1):
        lay_out(torch.randn(count, 4), 10, 0.1, 0)
