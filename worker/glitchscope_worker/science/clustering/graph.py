"""Find families as the groups that the graph of nearest neighbours barely connects.

Two groups are one family if a fair share of the smaller one's links go to the other. That share
hardly depends on how large or how spread out a family is: cut anywhere through a family of
36,000 or of 30 and it is 3% to 20%, while between families it is under 1%. So one threshold
serves them all, and no number of clusters is needed.

A cut through a family is also crossed both ways. The members of a sparse family link into a dense
one for want of nearer neighbours, and nothing links back, so such links count for little.
"""

import heapq
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from glitchscope_worker.science.clustering.hierarchy import Hierarchy, Ints

Floats = NDArray[np.floating]

NEIGHBOURS = (10, 15)  # with fewer, chance gaps would cut families apart
LEAST_SHARE = 0.02
ONE_WAY = 3  # links one way count up to this many times those the other way
LARGE = 100  # a smaller group is nearly all surface, and needs a greater share to merge
FEWEST_MEMBERS = 6  # a smaller group always merges
# So does one with less than this share of its links inside it. In many dimensions its links
# can spread over so many others that none gets the least share.
LEAST_INSIDE = 0.75
# A family that varies in one thing, such as loudness, is a thin string, which chance gaps cut.
# Two groups need only this part of the least share if they are strung out end to end.
STRING_STRENGTH = 0.25
# A glitch this many times further from its neighbours than they are from theirs fits nowhere.
OUTLIER_FACTOR = 3.0


def neighbour_count(points: int) -> int:
    """Return how many neighbours to link. Small datasets have small families, so fewer there."""
    return int(np.clip(points // 12, *NEIGHBOURS))


def graph_hierarchy(latents: Floats, neighbours: Ints) -> Hierarchy:
    """Cluster latents, given each one's `neighbour_count` nearest others."""
    groups = _Groups(_links(neighbours), np.ones(len(latents)), np.arange(len(latents)))
    groups.merge(smaller_than=np.clip(len(latents) // 1000, 8, 50))
    groups.keep(~_outlying(latents, neighbours))
    leaf, leaves = groups.of.astype(np.int32), len(groups.sizes)

    within = groups.merge(smaller_than=np.inf, latents=latents)
    order = _weakest_last(within, leaves)
    renumbered = np.arange(leaves + len(within))
    renumbered[leaves + order] = leaves + np.arange(len(within))
    merges = [renumbered[list(within[index].children)] for index in order]

    clusters = len(groups.sizes)
    nodes = np.r_[renumbered[groups.nodes], leaves + len(within) + np.arange(clusters - 1)]
    if clusters > 1:
        merges += list(nodes[_join_clusters(latents, groups)])
    return Hierarchy(leaf, np.array(merges, np.int32).reshape(-1, 2), clusters)


@dataclass(frozen=True)
class _Merge:
    children: tuple[int, int]
    strength: float


class _Groups:
    """Groups of points, with the total weight of the links from each to each."""

    def __init__(self, links: sparse.csr_array, sizes: Floats, of: NDArray[np.int64]) -> None:
        self.links, self.sizes, self.of = links, sizes, of
        self.nodes = np.arange(len(sizes))

    def merge(self, smaller_than: float, latents: Floats | None = None) -> list[_Merge]:
        """Merge linked pairs until none is left in which one group is `smaller_than` this."""
        merges: list[_Merge] = []
        first_node = len(self.sizes)
        self.nodes = np.arange(first_node)
        while True:
            volume, inside = self.volume(), 2 * self.links.diagonal()
            a, b, weight, strength = self.pairs(volume)
            loose = (self.sizes < FEWEST_MEMBERS) | (inside < LEAST_INSIDE * volume)
            smaller = np.where(self.sizes[a] < self.sizes[b], a, b)
            wanted = np.flatnonzero(
                ((strength > 1) | loose[smaller]) & (self.sizes[smaller] < smaller_than)
            )
            if not len(wanted) and latents is not None:
                near = np.flatnonzero(strength > STRING_STRENGTH)
                ends = ((latents[self.of == a[i]], latents[self.of == b[i]]) for i in near)
                wanted = near[np.array([_end_to_end(*pair) for pair in ends], bool)]
            if not len(wanted):
                return merges
            # The densest links go first, so that each family gathers before two of them meet.
            density = (weight / volume[a] / volume[b])[wanted]
            chosen = wanted[_best_for_both(a[wanted], b[wanted], density, len(self.sizes))]
            a, b = a[chosen], b[chosen]

            children = zip(self.nodes[a].tolist(), self.nodes[b].tolist(), strict=True)
            self.nodes[a] = first_node + len(merges) + np.arange(len(chosen))
            merges += map(_Merge, children, strength[chosen].tolist())
            target = np.arange(len(self.sizes))
            target[b] = a
            self._regroup(target)

    def volume(self) -> Floats:
        """Return the weight of the links that begin in each group, and of those that end there."""
        volume: Floats = self.links.sum(0) + self.links.sum(1)
        return volume

    def pairs(self, volume: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """Return the linked pairs of groups, their weight, and their share over the least."""
        pairs = sparse.triu(self.links + self.links.T, 1, "coo")
        a, b, weight = pairs.row, pairs.col, pairs.data
        size, counted = np.minimum(self.sizes[a], self.sizes[b]), weight.copy()
        # A group no larger than a neighbourhood links outward whatever it is.
        if (large := size > NEIGHBOURS[1]).any():
            there = self.links[a[large], b[large]]
            fewer = np.minimum(there, weight[large] - there)
            counted[large] = np.minimum(weight[large], (1 + ONE_WAY) * fewer)
        least = LEAST_SHARE * np.maximum(LARGE / size, 1) ** 0.5
        return a, b, weight, counted / np.minimum(volume[a], volume[b]) / least

    def keep(self, points: NDArray[np.bool_]) -> None:
        """Take the other points out of their groups, and drop the groups that this empties."""
        kept, self.of[points] = np.unique(self.of[points], return_inverse=True)
        self.of[~points] = -1
        self.links, self.sizes = self.links[kept][:, kept], self.sizes[kept]

    def _regroup(self, target: NDArray[np.int64]) -> None:
        kept, target = np.unique(target, return_inverse=True)
        gather = sparse.csr_array((np.ones(len(target)), (target, np.arange(len(target)))))
        self.links, self.sizes = gather @ self.links @ gather.T, gather @ self.sizes
        self.nodes, self.of = self.nodes[kept], np.where(self.of < 0, -1, target[self.of])


def _end_to_end(first: Floats, second: Floats) -> bool:
    """Say whether two groups both lie along the line between them, with no real gap."""
    axis = first.mean(0) - second.mean(0)
    apart = np.linalg.norm(axis)
    along = np.array([(points @ axis).std() for points in (first, second)]) / apart
    whole = np.array([points.var(0).sum() for points in (first, second)])
    # The halves of an even string are 1.73 times the sum of their deviations apart.
    return bool((along**2 > whole / 3).all() and apart < 2.3 * along.sum())


def _best_for_both(a: Ints, b: Ints, score: Floats, groups: int) -> NDArray[np.int64]:
    """Return the pairs that score highest for both their groups, best first. Ties go by order."""
    ends, pair = np.r_[a, b], np.tile(np.arange(len(a)), 2)
    highest = np.full(groups, -np.inf)
    np.maximum.at(highest, ends, np.tile(score, 2))
    top = highest[ends] == np.tile(score, 2)
    best = np.full(groups, len(a))
    np.minimum.at(best, ends[top], pair[top])
    agreed = np.flatnonzero(np.bincount(best, minlength=len(a))[: len(a)] == 2)
    return agreed[np.argsort(-score[agreed], kind="stable")]


def _links(neighbours: Ints) -> sparse.csr_array:
    """Link neighbours by the Jaccard index of their neighbourhoods, which is low across a gap."""
    count, k = neighbours.shape
    circle = np.c_[np.arange(count), neighbours].astype(np.int32)
    shared = np.concatenate(
        [
            (circle[part[:, 1:]][..., None] == part[:, None, None]).sum((2, 3), np.int32)
            for part in np.array_split(circle, 1 + count // 256)  # each fits in the cache
        ]
    )
    jaccard = shared / np.maximum(2 * (k + 1) - shared, k + 1)
    ends = (np.repeat(np.arange(count), k), neighbours.ravel())
    return sparse.csr_array((jaccard.ravel(), ends), (count, count))


def _outlying(latents: Floats, neighbours: Ints) -> NDArray[np.bool_]:
    reach = np.linalg.norm(latents[neighbours[:, FEWEST_MEMBERS - 2]] - latents, axis=1)
    outlying: NDArray[np.bool_] = reach > OUTLIER_FACTOR * np.median(reach[neighbours], axis=1)
    return outlying


def _weakest_last(merges: list[_Merge], leaves: int) -> NDArray[np.int64]:
    """Order merges so that undoing them from the end always parts the weakest that can part."""
    inner = {child - leaves for merge in merges for child in merge.children}
    heap = sorted((merge.strength, i) for i, merge in enumerate(merges) if i not in inner)
    undone = []
    while heap:
        undone.append(heapq.heappop(heap)[1])
        for child in merges[undone[-1]].children:
            if child >= leaves:
                heapq.heappush(heap, (merges[child - leaves].strength, child - leaves))
    return np.array(undone[::-1], np.int64)


def _join_clusters(latents: Floats, groups: _Groups) -> NDArray[np.int64]:
    """Continue the tree above the cut: clusters that nearly merged first, then by distance."""
    count = len(groups.sizes)
    centres = [latents[groups.of == cluster].mean(0) for cluster in range(count)]
    strengths = np.zeros((count, count))
    a, b, _, strengths_of_pairs = groups.pairs(groups.volume())
    strengths[a, b] = strengths_of_pairs
    distances = pdist(centres) / (1 + 10 * squareform(strengths, checks=False))
    joined: NDArray[np.int64] = linkage(distances, "average")[:, :2].astype(np.int64)
    return joined
