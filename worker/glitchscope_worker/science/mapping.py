"""Lay latents out in three dimensions with UMAP."""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from umap import UMAP

from glitchscope_worker.science.neighbours import nearest_neighbours


def lay_out(latents: Tensor, neighbours: int, min_dist: float, seed: int) -> NDArray[np.float32]:
    """Return a position (glitches, 3) for each latent."""
    distances, indices = (part.cpu() for part in nearest_neighbours(latents, neighbours - 1))
    # UMAP counts each point as its own first neighbour.
    indices = torch.cat([torch.arange(len(latents))[:, None], indices], 1).int()
    distances = torch.nn.functional.pad(distances, (1, 0))
    reducer = UMAP(
        n_components=3,
        n_neighbors=indices.shape[1],
        min_dist=min_dist,
        random_state=seed,
        precomputed_knn=(indices.numpy(), distances.numpy()),
        compatibility_layout=True,  # the layout of UMAP 0.5, which the paper used
    )
    with warnings.catch_warnings(action="ignore"):  # that `transform`, which is not used, is off
        positions: NDArray[np.float32] = reducer.fit_transform(latents.cpu().numpy())
    return positions


if __name__ == "__main__":  # fills numba's cache
    lay_out(torch.randn(100, 8), 10, 0.1, 0)
