"""Exact nearest neighbours, from a blocked matrix product."""

import torch
from torch import Tensor

_BLOCK_DISTANCES = 2**23


def nearest_neighbours(points: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return the distances and indices (points, count) of each point's nearest others."""
    count = min(count, len(points) - 1)
    points = points.float() - points.float().mean(0)  # centred, so that less cancels below
    norms = points.square().sum(1)
    distances, indices = [], []
    rows = max(16, _BLOCK_DISTANCES // len(points))
    for first in range(0, len(points), rows):
        block = points[first : first + rows]
        squares = torch.addmm(norms, block, points.T, alpha=-2)
        squares.diagonal(first).fill_(torch.inf)
        nearest = squares.topk(count, largest=False)
        distances.append((nearest.values + norms[first : first + rows, None]).clamp_min(0).sqrt())
        indices.append(nearest.indices)
    return torch.cat(distances), torch.cat(indices)
