"""A run's glitches as its current cut divides them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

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
        self.points, self.file = points, file
        by_leaf = np.full(sum(len(cluster.leaves) for cluster in clusters) + 1, -1)
        for cluster in clusters:
            by_leaf[cluster.leaves] = cluster.id
        # Each glitch's cluster id, or -1: an outlier's leaf of -1 picks the spare last entry.
        self.cluster: Indices = by_leaf[points.leaf]
        for cluster in clusters:
            if cluster.glitches:
                self._take(cluster.id, points.index(np.frombuffer(cluster.glitches, "<u4")))
        sizes = np.bincount(
            self.cluster + 1, minlength=max((c.id for c in clusters), default=0) + 2
        )
        self.clusters = [cluster for cluster in clusters if sizes[cluster.id + 1]]

    def _take(self, cluster_id: int, index: Indices) -> None:
        """Move glitches to a cluster. Those that joined the run later follow their neighbour."""
        taken = np.zeros(len(self.cluster), bool)
        taken[index] = True
        later = slice(index.max() + 1, None)
        placed = ~self.points.learnt[later] & (self.points.leaf[later] >= 0)
        taken[later] = placed & taken[self.points.neighbours[later, 0]]
        self.cluster[taken] = cluster_id

    @cached_property
    def members(self) -> dict[int, Indices]:
        return {cluster.id: np.flatnonzero(self.cluster == cluster.id) for cluster in self.clusters}

    @cached_property
    def confidence(self) -> Floats:
        """The share of each glitch's nearest neighbours that are in its cluster."""
        if self.file is None:
            return np.full(len(self.cluster), np.nan)
        cluster = self.cluster.astype(np.int32)
        agree = cluster[self.points.neighbours] == cluster[:, None]
        return np.where(cluster >= 0, np.count_nonzero(agree, 1) / agree.shape[1], np.nan)

    @cached_property
    def centres(self) -> dict[int, tuple[NDArray[np.float32], float]]:
        """Each cluster's mean latent and its radius, from the glitches that it began with."""
        centres = {}
        for key, index in self.members.items():
            learnt = index[self.points.learnt[index]]
            latents = self.points.latent[spread(learnt if len(learnt) else index, 2000)]
            centres[key] = (latents.mean(0), max(float(np.sqrt(latents.var(0).sum())), 1e-6))
        return centres

    @cached_property
    def typicality(self) -> Floats:
        """From 1, at the centre of a cluster and with all neighbours in it, down towards 0."""
        typicality = self.confidence.copy()
        for key, index in self.members.items():
            centre, radius = self.centres[key]
            away = self.points.latent[index] - centre
            typicality[index] /= 1 + np.einsum("ij,ij->i", away, away) / radius**2
        return typicality

    @cached_property
    def summaries(self) -> dict[int, Summary]:
        stability = self._stability()
        return {
            key: self._summary(index, stability.get(key)) for key, index in self.members.items()
        }

    def _summary(self, index: Indices, stability: float | None) -> Summary:
        points, confidence = self.points, self.confidence[index]
        # The confidence comes in steps of at least 1/15, so the smaller term only breaks ties.
        typical = index[_least(-confidence - self.typicality[index] / 100)]
        borderline = index[_least(confidence + 1 / (100 + points.novelty[index]))]
        return Summary(
            size=len(index),
            stability=stability,
            typical=points.id[typical].tolist(),
            borderline=points.id[borderline].tolist(),
            frequency=percentiles(points.frequency[index]),
            duration=percentiles(points.duration[index]),
            snr=percentiles(points.snr[index]),
        )

    def _stability(self) -> dict[int, float]:
        """Each cluster's best Jaccard index with any branch of another seed's tree, averaged."""
        if self.file is None or not self.file.repeats:
            return {}
        scores = []
        learnt = self.cluster[self.points.learnt]
        members = [np.flatnonzero(learnt == key) for key in self.members]
        for leaves, tree in self.file.repeats:
            groups = [leaves, *(leaves[index] for index in members)]
            counts = [np.bincount(group[group >= 0], minlength=tree.leaf_count) for group in groups]
            totals = tree.totals(np.stack(counts, 1))
            branch, shared, cluster = totals[:, :1], totals[:, 1:], totals[-1, 1:]
            scores.append((shared / np.maximum(branch + cluster - shared, 1)).max(0))
        return dict(zip(self.members, np.mean(scores, 0).round(3).tolist(), strict=True))


def spread(index: Indices, most: int) -> Indices:
    """Return at most this many entries, evenly spaced."""
    return index[np.linspace(0, len(index) - 1, min(most, len(index)), dtype=np.int64)]


def _least(values: Floats) -> Indices:
    some = np.argpartition(values, min(EXAMPLES, len(values) - 1))[:EXAMPLES]
    return some[np.argsort(values[some], kind="stable")]


def percentiles(values: Floats) -> Range | None:
    known = values[~np.isnan(values)]
    return Range(*np.percentile(known, [5, 50, 95]).tolist()) if len(known) else None
