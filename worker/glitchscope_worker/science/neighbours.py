"""Nearest neighbours, from blocked matrix products."""

import torch
from torch import Tensor

from glitchscope_worker.science.batching import batch_size, in_batches, needing_memory
from glitchscope_worker.science.cells import neighbourhoods

# Pairs times their cost, where picking the nearest costs as much as 128 dimensions do. It is
# some seconds on a CPU: 50,000 latents of 32 dimensions, or 25,000 of 512.
EXACT_WORK = 50_000**2 * (32 + 128)
_SPARE = 16


@needing_memory("the search for neighbours", "Free some of it")
def nearest_neighbours(
    points: Tensor, count: int, exact: bool | None = None
) -> tuple[Tensor, Tensor]:
    """Return the distances and indices (points, count) of each point's nearest others.

    Unless `exact` says which, they are exact for few points and approximate for many. The rule is
    the same on every device, so that the result is too.
    """
    count = min(count, len(points) - 1)
    points = points.float() - points.float().mean(0)  # centred, so that less cancels below
    if exact is None:
        exact = len(points) ** 2 * (points.shape[1] + 128) <= EXACT_WORK
    if exact:
        return _of_the_first(points, len(points), count)
    distances = points.new_empty(len(points), count)
    indices = torch.empty_like(distances, dtype=torch.int64)
    for cell, near in neighbourhoods(points):
        if len(near) <= count:
            near = torch.cat([near, _others(near, count, len(points))])
        distances[cell], found = _of_the_first(points.index_select(0, near), len(cell), count)
        indices[cell] = near[found]
    return distances, indices


@needing_memory("the search for neighbours", "Free some of it")
def nearest_among(queries: Tensor, reference: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return the distances and indices (queries, count) of each query's nearest in `reference`.

    It is exact, and a query gets the same answer whichever others are asked with it.
    """
    count = min(count, len(reference))
    queries, reference = queries.float(), reference.float()
    if not len(queries):
        return queries.new_empty(0, count), queries.new_empty((0, count), dtype=torch.int64)
    centre = reference.mean(0)
    centred = reference - centre
    norms = centred.square().sum(1)
    # A matrix product rounds differently in each shape of batch, so it only draws up a short list.
    listed = min(count + _SPARE, len(reference))

    def search(some: slice) -> tuple[Tensor, Tensor]:
        squares = torch.addmm(norms, queries[some] - centre, centred.T, alpha=-2)
        near = squares.topk(listed, largest=False).indices.sort().values
        exact, order = (reference[near] - queries[some, None]).norm(dim=2).sort(stable=True)
        return exact[:, :count], near.gather(1, order[:, :count])

    distances, indices = zip(*in_batches(search, len(queries), _rows(reference)), strict=True)
    return torch.cat(distances), torch.cat(indices)


def _of_the_first(points: Tensor, first: int, count: int) -> tuple[Tensor, Tensor]:
    """Return the nearest others among all the points, of the `first` few."""
    norms = torch.linalg.vector_norm(points, dim=1).square_()

    def search(some: slice) -> tuple[Tensor, Tensor]:
        squares = torch.addmm(norms, points[some], points.T, alpha=-2)
        squares.diagonal(some.start).fill_(torch.inf)
        nearest = squares.topk(count, largest=False)
        return (nearest.values + norms[some, None]).clamp_min(0).sqrt(), nearest.indices

    distances, indices = zip(*in_batches(search, first, _rows(points)), strict=True)
    return torch.cat(distances), torch.cat(indices)


def _others(taken: Tensor, count: int, total: int) -> Tensor:
    some = torch.arange(min(total, len(taken) + count), device=taken.device)
    return some[~torch.isin(some, taken)]


def _rows(reference: Tensor) -> int:
    """Return how many queries to compare with the reference at once."""
    distances = batch_size(reference.device, cpu=2**22, gpu=2**28)
    return max(64, distances // max(len(reference), 2**13))
