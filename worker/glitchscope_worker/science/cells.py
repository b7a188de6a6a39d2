"""Divide points into small cells, so that each need only be compared with the cells near it."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

LARGEST_CELL = 384
BRANCHES = 16
CELLS_CONSIDERED = 256
CELLS_SEARCHED = 48
MOST_STRAYS = 4096


def neighbourhoods(points: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield the indices of each cell, and of the points among which its neighbours lie.

    The second begins with the first. The last cell is of strays, which earlier cells also held.
    """
    everything = torch.arange(len(points), device=points.device)
    cells = list(_divide(points, everything, torch.Generator().manual_seed(0)))
    centres = torch.stack([points[cell].mean(0) for cell in cells])
    considered = min(CELLS_CONSIDERED, len(cells))
    around = torch.cdist(centres, centres).topk(considered, largest=False).indices
    for index, (cell, others) in enumerate(zip(cells, around, strict=True)):
        others = others[others != index]
        rank = torch.cdist(points[cell], centres[others]).argsort(1).argsort(1).float()
        # Members vote, but each gets its first choices: a rare family is outvoted in any cell.
        votes = (1 / (rank + 4)).mean(0) + (rank.amin(0) < 2)
        chosen = others[votes.topk(min(CELLS_SEARCHED, len(others))).indices]
        yield cell, torch.cat([cell, *(cells[other] for other in chosen.tolist())])
    # A rare family can be scattered over the cells of large ones, far from all their centres.
    apart = [
        (points[cell] - centre).norm(dim=1) for cell, centre in zip(cells, centres, strict=True)
    ]
    furthest_first = torch.cat(cells)[torch.cat(apart).argsort(descending=True, stable=True)]
    yield furthest_first[: stray_count(len(points))], furthest_first


def stray_count(points: int) -> int:
    """Return how many of the points that a short cut suits least are compared with all."""
    return min(MOST_STRAYS, 1 + points // 50)


def _divide(points: Tensor, members: Tensor, generator: torch.Generator) -> Iterator[Tensor]:
    """Yield the leaves of a tree of k-means."""
    if len(members) <= LARGEST_CELL:
        yield members
        return
    own = points[members]
    count = min(BRANCHES, math.ceil(1.5 * len(own) / LARGEST_CELL))
    sample = own[torch.randperm(len(own), generator=generator)[: 256 * count]]
    centres = sample[:count]
    for _ in range(8):
        belongs = functional.one_hot(_nearest(sample, centres), count).float()
        centres = belongs.T @ sample / belongs.sum(0).clamp_min(1)[:, None]
    branch = _nearest(own, centres)
    del own, sample
    parts = [members[branch == index] for index in branch.unique().tolist()]
    for part in parts if len(parts) > 1 else members.chunk(count):  # equal points have no means
        yield from _divide(points, part, generator)


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    return torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)
