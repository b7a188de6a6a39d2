"""Nearest neighbours, from blocked matrix products."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from glitchscope_worker.science.batching import batch_size, in_batches, needing_memory
from glitchscope_worker.science.cells import neighbourhoods, stray_count

# Pairs times their cost, where picking the nearest costs as much as 128 dimensions do. It is
# some seconds on a CPU: 50,000 latents of 32 dimensions, or 25,000 of 512.
EXACT_WORK = 50_000**2 * (32 + 128)
# An approximate search among more dimensions draws up a short list in this many, and then ranks it.
SKETCH_DIMENSIONS = 64
SKETCH_LIST = 3  # times the neighbours wanted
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
    if points.shape[1] > 2 * SKETCH_DIMENSIONS:
        return _by_sketch(points, count)
    return _by_cells(points, count)


@needing_memory("the search for neighbours", "Free some of it")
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

    def search(some: slice) -> tuple[Tensor, Tensor]:
        squares = torch.addmm(norms, queries[some] - centre, centred.T, alpha=-2)
        return _ranked(queries[some], reference, _smallest(squares, listed)[1], count)

    return _joined(search, queries, count, _rows(reference))


def _by_cells(points: Tensor, count: int) -> tuple[Tensor, Tensor]:
    distances = points.new_empty(len(points), count)
    indices = torch.empty_like(distances, dtype=torch.int64)
    for cell, near in neighbourhoods(points):
        if len(near) <= count:
            near = torch.cat([near, _others(near, count, len(points))])
        distances[cell], found = _of_the_first(points.index_select(0, near), len(cell), count)
        indices[cell] = near[found]
    return distances, indices


def _by_sketch(points: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Search among the principal components of centred points."""
    sample = points[:: max(1, len(points) // 10_000)]
    sketch = points @ torch.linalg.eigh(sample.T @ sample).eigenvectors[:, -SKETCH_DIMENSIONS:]
    listed = _by_cells(sketch, min(SKETCH_LIST * count, len(points) - 1))[1]
    distances, indices = _joined(
        lambda some: _ranked(points[some], points, listed[some], count),
        points,
        count,
        batch_size(points.device, cpu=32, gpu=4096),
    )
    # A rare family has little say in the components, so they may miss what sets it apart.
    lost = torch.linalg.vector_norm(points, dim=1).square_() - sketch.square().sum(1)
    order = lost.argsort(descending=True, stable=True)
    strays = order[: stray_count(len(points))]
    distances[strays], found = _of_the_first(points.index_select(0, order), len(strays), count)
    indices[strays] = order[found]
    return distances, indices


def _of_the_first(points: Tensor, first: int, count: int) -> tuple[Tensor, Tensor]:
    """Return the nearest others among all the points, of the `first` few."""
    norms = torch.linalg.vector_norm(points, dim=1).square_()

    def search(some: slice) -> tuple[Tensor, Tensor]:
        squares = torch.addmm(norms, points[some], points.T, alpha=-2)
        squares.diagonal(some.start).fill_(torch.inf)
        least, indices = _smallest(squares, count)
        return (least + norms[some, None]).clamp_min(0).sqrt(), indices

    return _joined(search, points[:first], count, _rows(points))


def _smallest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return the least values of each row and their columns, in order, as `topk` would.

    Minima are far cheaper than `topk`, and those values are in the groups with the least minima.
    """
    columns = torch.arange(values.shape[1], device=values.device)
    size = max(1, math.isqrt(len(columns) // max(count, 1)))
    whole = len(columns) // size * size
    minima = values[:, :whole].unflatten(1, (size, -1)).amin(1)
    groups = minima.topk(count, largest=False, sorted=False).indices
    members = (groups[..., None] + columns[: whole : whole // size]).flatten(1)
    members = torch.cat([members, columns[whole:].expand(len(values), -1)], 1)
    least = values.gather(1, members).topk(count, largest=False)
    return least.values, members.gather(1, least.indices)


def _ranked(
    queries: Tensor, reference: Tensor, listed: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """Return the nearest of those `listed` for each query, by distances worked out one by one."""
    listed = listed.sort().values
    apart = functional.embedding(listed, reference).sub_(queries[:, None])
    distances, order = torch.linalg.vector_norm(apart, dim=2).sort(stable=True)
    return distances[:, :count], listed.gather(1, order[:, :count])


def _joined(
    search: Callable[[slice], tuple[Tensor, Tensor]], queries: Tensor, count: int, size: int
) -> tuple[Tensor, Tensor]:
    """Search in batches. Small results left among their large scratch would fragment the heap."""
    distances = queries.new_empty(len(queries), count)
    indices = torch.empty_like(distances, dtype=torch.int64)

    def keep(some: slice) -> None:
        distances[some], indices[some] = search(some)

    list(in_batches(keep, len(queries), size))
    return distances, indices


def _others(taken: Tensor, count: int, total: int) -> Tensor:
    some = torch.arange(min(total, len(taken) + count), device=taken.device)
    return some[~torch.isin(some, taken)]


def _rows(reference: Tensor) -> int:
    """Return how many queries to compare with the reference at once."""
    distances = batch_size(reference.device, cpu=2**22, gpu=2**28)
    return max(64, distances // max(len(reference), 2**13))
