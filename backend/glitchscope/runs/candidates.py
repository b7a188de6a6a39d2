"""Gather the unfamiliar new glitches that resemble each other into candidate families.

A known family's stray members lie on its fringe, and their nearest neighbours are its ordinary
members. A new family's members are strange too, but their nearest neighbours are each other.
"""

import numpy as np

from glitchscope.runs.latent import squared_distances
from glitchscope.runs.points import Indices, Points

STRANGE = 1.2  # about one known glitch in ten
NEIGHBOURS = 5
STRANGE_NEIGHBOURS = 3
FEWEST = 8
LATEST = 50_000  # placed glitches that are looked at
_ROWS = 256


def find_candidates(points: Points) -> list[Indices]:
    """Return the places of each candidate family's members, the largest family first."""
    placed = np.flatnonzero(points.embedded & ~points.learnt)[-LATEST:]
    strange = placed[points.strangeness[placed] > STRANGE]
    if len(strange) < FEWEST:
        return []
    # Imported late: SciPy takes longer to load than the whole server.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    number = np.full(len(points.id), -1)
    number[strange] = np.arange(len(strange))
    pool = np.union1d(placed, points.neighbours[strange, :NEIGHBOURS])
    latents = points.latent[pool]
    nearest = []
    for part in np.split(strange, range(_ROWS, len(strange), _ROWS)):
        squares = squared_distances(points.latent[part], latents)
        squares[np.arange(len(part)), np.searchsorted(pool, part)] = np.inf
        nearest.append(pool[np.argpartition(squares, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]])
    links = number[np.concatenate(nearest)]

    core = (links >= 0).sum(1) >= STRANGE_NEIGHBOURS
    rows, columns = np.nonzero(core[:, None] & (links >= 0))
    graph = coo_array((np.ones(len(rows)), (rows, links[rows, columns])), (len(strange),) * 2)
    group = connected_components(graph, directed=False)[1]
    large = np.flatnonzero(np.bincount(group[core]) >= FEWEST)
    return sorted((strange[group == key] for key in large), key=len, reverse=True)
