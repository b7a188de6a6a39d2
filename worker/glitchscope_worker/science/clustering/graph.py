"""Clusters from the neighbour graph."""

import numpy as np
from numpy.typing import NDArray

from glitchscope_worker.science.clustering.flat import flat_hierarchy, kmeans
from glitchscope_worker.science.clustering.hierarchy import Hierarchy, Ints

NEIGHBOURS = 15


def graph_hierarchy(latents: NDArray[np.floating], neighbours: Ints, seed: int) -> Hierarchy:
    return flat_hierarchy(latents, kmeans(latents, 8, seed), seed)
