"""Exact nearest neighbours, from a blocked matrix product."""

import torch
from torch import Tensor

_BLOCK_DISTANCES = 2**23
_SPARE = 16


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


def nearest_among(queries: Tensor, reference: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return the distances and indices (queries, count) of each query's nearest in `reference`.

    It is exact, and a query gets the same answer whichever others are asked with it.
    """
    count = min(count, len(reference))
    queries, reference = queries.float(), reference.float()
    centre = reference.mean(0)
    centred = reference - centre
    norms = centred.square().sum(1)
    # A matrix product rounds differently in each shape of batch, so it only draws up a short list.
    listed = min(count + _SPARE, len(reference))
    distances, indices = [], []
    for block in queries.split(max(16, _BLOCK_DISTANCES // max(len(reference), 2**15))):
        squares = torch.addmm(norms, block - centre, centred.T, alpha=-2)
        near = squares.topk(listed, largest=False).indices.sort().values
        exact, order = (reference[near] - block[:, None]).norm(dim=2).sort(stable=True)
        distances.append(exact[:, :count])
        indices.append(near.gather(1, order[:, :count]))
    return torch.cat(distances), torch.cat(indices)
