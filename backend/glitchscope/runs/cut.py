"""A run's glitches as its current cut divides them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glitchscope.catalog.tables import Cluster
from glitchscope.runs.points import Floats, Indices, Points
from glitchscope.runs.tree import ClusteringFile

EXAMPLES = 12


@dataclass(frozen=True)
class Range:
    """The 5th, 50th and 95th percentiles."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Summary:
    """What a cluster is like. `typical` and `borderline` are glitch ids, the clearest first."""

    size: int
    stability: float | None
    typical: list[int]
    borderline: list[int]
    frequency: Range | None
    duration: Range | None
    snr: Range | None


class Cut:
    def __init__(
        self, points: Points, file: ClusteringFile | None, clusters: Sequence[Cluster]
    ) -> None:
        self.points, self.file, self.clusters = points, file, clusters
        by_leaf = np.full(sum(len(cluster.leaves) for cluster in clusters) + 1, -1)
        for cluster in clusters:
            by_leaf[cluster.leaves] = cluster.id
        # Each glitch's cluster id, or -1: an outlier's leaf of -1 picks the spare last entry.
        self.cluster: Indices = by_leaf[points.leaf]

    @cached_property
    def members(self) -> dict[int, Indices]:
        return {cluster.id: np.flatnonzero(self.cluster == cluster.id) for cluster in self.clusters}

    @cached_property
    def confidence(self) -> Floats:
        """The share of each glitch's nearest neighbours that are in its cluster."""
        if self.file is None:
            return np.full(len(self.cluster), np.nan)
        agree = self.cluster[self.file.neighbours] == self.cluster[:, None]
        return np.where(self.cluster >= 0, agree.mean(1), np.nan)

    @cached_property
    def summaries(self) -> dict[int, Summary]:
        stability = self._stability()
        return {
            key: self._summary(index, stability.get(key)) for key, index in self.members.items()
        }

    def _summary(self, index: Indices, stability: float | None) -> Summary:
        points, confidence = self.points, self.confidence[index]
        position = points.position[index]
        off_centre = np.linalg.norm(position - np.median(position, 0), axis=1)
        typical = index[np.lexsort((off_centre, -confidence))[:EXAMPLES]]
        borderline = index[np.lexsort((-points.novelty[index], confidence))[:EXAMPLES]]
        return Summary(
            size=len(index),
            stability=stability,
            typical=points.id[typical].tolist(),
            borderline=points.id[borderline].tolist(),
            frequency=_range(points.frequency[index]),
            duration=_range(points.duration[index]),
            snr=_range(points.snr[index]),
        )

    def _stability(self) -> dict[int, float]:
        """Each cluster's best Jaccard index with any branch of another seed's tree, averaged."""
        if self.file is None or not self.file.repeats:
            return {}
        scores = []
        for leaves, tree in self.file.repeats:
            groups = [leaves, *(leaves[index] for index in self.members.values())]
            counts = [np.bincount(group[group >= 0], minlength=tree.leaf_count) for group in groups]
            totals = tree.totals(np.stack(counts, 1))
            branch, shared, cluster = totals[:, :1], totals[:, 1:], totals[-1, 1:]
            scores.append((shared / np.maximum(branch + cluster - shared, 1)).max(0))
        return dict(zip(self.members, np.mean(scores, 0).round(3).tolist(), strict=True))


def _range(values: Floats) -> Range | None:
    known = values[~np.isnan(values)]
    return Range(*np.percentile(known, [5, 50, 95]).tolist()) if len(known) else None
