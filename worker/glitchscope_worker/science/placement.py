"""Place new latents among learnt ones. Each is placed by itself, and no learnt one moves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

VOTERS = 5


@dataclass(frozen=True)
class Placement:
    position: Floats
    leaf: Ints
    neighbours: Ints  # as given, but that one from its leaf comes first


def place(
    distances: Floats, neighbours: Ints, positions: Floats, leaves: Ints, clusters: Ints
) -> Placement:
    """Put each new point with its nearest learnt neighbours, given nearest first.

    They vote for a cluster. The point takes the leaf of the nearest in that cluster, and sits
    among those in it, since a mean over two clusters would be in the empty space between them.
    """
    weights = 1 / np.maximum(distances, 1e-6) ** 4
    theirs = clusters[neighbours]
    agree = theirs[:, :VOTERS, None] == theirs[:, None, :VOTERS]
    votes = (agree * weights[:, None, :VOTERS]).sum(2) * np.where(theirs[:, :VOTERS] < 0, 1e-9, 1)
    rows, anchor = np.arange(len(neighbours)), votes.argmax(1)
    weights *= theirs == theirs[rows, anchor, None]
    position = (weights[..., None] * positions[neighbours]).sum(1) / weights.sum(1, keepdims=True)
    ordered = neighbours.copy()
    ordered[rows, 0], ordered[rows, anchor] = neighbours[rows, anchor], neighbours[:, 0]
    return Placement(position, leaves[ordered[:, 0]], ordered)
