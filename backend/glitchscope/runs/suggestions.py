"""Suggest labels from those that people gave. Nothing here is stored, so none is overwritten.

A glitch is offered the family of the nearest labelled examples, provided that they are like it:
in its cluster, or about as close as its nearest neighbours. A new glitch that was too unfamiliar
to join a cluster is like only other glitches that are in none.
"""

from dataclasses import dataclass

import numpy as np

from glitchscope.runs.cut import Cut, spread
from glitchscope.runs.latent import squared_distances
from glitchscope.runs.points import Floats, Indices
from glitchscope.runs.verdicts import Verdicts

EXAMPLES = 100  # at most, of each family in each cluster
CLOSE = 1.5  # times the distance to the nearest neighbours
OTHER_CLUSTER_WEIGHT = 0.1
_BLOCK_DISTANCES = 2**22


@dataclass(frozen=True)
class Suggestions:
    family: Indices  # an id, or 0 for none
    confidence: Floats  # from 0 to 1, or NaN


class Suggester:
    def __init__(self, cut: Cut, family_of: Indices, verdicts: Verdicts) -> None:
        self._cut = cut
        points = cut.points
        labelled = np.flatnonzero(np.isin(family_of, list(verdicts.families)) & points.embedded)
        # The examples are in groups of one family and cluster, and the groups in order of family.
        width = cut.cluster.max(initial=0) + 2
        key = family_of[labelled] * width + cut.cluster[labelled] + 1
        order = np.argsort(key, kind="stable")
        keys, starts = np.unique(key[order], return_index=True)
        groups = [spread(group, EXAMPLES) for group in np.split(labelled[order], starts)[1:]]
        self._examples = np.concatenate([labelled[:0], *groups])
        self._starts = np.cumsum([0, *map(len, groups)])[:-1]
        self._cluster = keys % width - 1
        self._families, self._first_group = np.unique(keys // width, return_index=True)
        self._reach = np.array([np.median(points.reach[group]) for group in groups])

        places = points.index(verdicts.rejections[:, 0])
        counts = (places >= 0) & points.embedded[places] if len(points.id) else places >= 0
        self._rejected = {
            column: rejected
            for column, family in enumerate(self._families.tolist())
            if len(rejected := places[counts & (verdicts.rejections[:, 1] == family)])
        }

    def suggest(self, index: Indices) -> Suggestions:
        """Return what is suggested for the glitches at some places, each regardless of the rest."""
        family, confidence = np.zeros(len(index), np.int64), np.full(len(index), np.nan)
        if len(self._examples):
            wanted = np.flatnonzero(self._cut.points.embedded[index])
            rows = max(1, _BLOCK_DISTANCES // len(self._examples))
            for first in range(0, len(wanted), rows):
                part = wanted[first : first + rows]
                family[part], confidence[part] = self._suggest(index[part])
        return Suggestions(family, confidence)

    def _suggest(self, index: Indices) -> tuple[Indices, Floats]:
        points, cluster = self._cut.points, self._cut.cluster[index]
        latents, reach = points.latent[index], points.reach[index]
        squares = squared_distances(latents, points.latent[self._examples])
        nearest = np.minimum.reduceat(squares, self._starts, axis=1).astype(np.float64)
        together = (cluster[:, None] == self._cluster) & (self._cluster >= 0)
        alike = together | (nearest <= (CLOSE * np.minimum(reach[:, None], self._reach)) ** 2)
        unfamiliar = (cluster < 0) & ~points.learnt[index]
        alike[unfamiliar] &= self._cluster < 0

        # A weight of 1 is that of an example as far away as two ends of the cluster are apart.
        scale = np.maximum(CLOSE * reach, 1e-6)
        for key in set(cluster.tolist()) - {-1}:
            scale[cluster == key] = 2 * self._cut.centres[key][1]
        weight = (scale[:, None] ** 2 / (nearest + (reach[:, None] / 2) ** 2 + 1e-12)) ** 2
        weight *= np.where(together | (cluster < 0)[:, None], 1, OTHER_CLUSTER_WEIGHT)
        rivals = np.maximum.reduceat(weight, self._first_group, axis=1)
        offered = np.maximum.reduceat(weight * alike, self._first_group, axis=1)
        by_family = np.minimum.reduceat(nearest, self._first_group, axis=1)
        for column, rejected in self._rejected.items():
            against = squared_distances(latents, points.latent[rejected]).min(1)
            offered[(against < by_family[:, column]) | np.isin(index, rejected), column] = 0

        best = offered.max(1)
        confidence = (best / (1 + rivals.sum(1))).round(3)
        family = self._families[offered.argmax(1)]
        return np.where(best > 0, family, 0), np.where(best > 0, confidence, np.nan)
