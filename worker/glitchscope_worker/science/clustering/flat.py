"""The paper's two methods, spectral clustering and k-means++, which are told how many to find."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans

from glitchscope_worker.science.clustering.hierarchy import Hierarchy, Ints, by_size
from glitchscope_worker.science.clustering.spectral import spectral_embedding

LEAVES_PER_CLUSTER = 8


def kmeans(points: NDArray[np.floating], k: int, seed: int, starts: int = 10) -> Ints:
    """Return the best labels of some k-means++ starts, with 0 for the largest cluster."""
    with warnings.catch_warnings(action="ignore"):  # that equal points gave fewer than k
        return by_size(KMeans(k, n_init=starts, random_state=seed).fit_predict(points))


def spectral(points: NDArray[np.floating], k: int, seed: int) -> Ints:
    return kmeans(spectral_embedding(points, k, seed), k, seed)


def flat_hierarchy(points: NDArray[np.floating], labels: Ints, seed: int) -> Hierarchy:
    """Grow a tree through given clusters, so that they too can be split and merged."""
    leaf = np.empty_like(labels)
    owners: list[int] = []
    for cluster in range(labels.max() + 1):
        members = np.flatnonzero(labels == cluster)
        parts = kmeans(points[members], np.clip(len(members) // 10, 1, LEAVES_PER_CLUSTER), seed, 1)
        leaf[members] = len(owners) + parts
        owners += [cluster] * (parts.max() + 1)
    if len(owners) == 1:
        return Hierarchy(leaf, np.empty((0, 2), np.int32), 1)
    distances = pdist([points[leaf == index].mean(0) for index in range(len(owners))])
    apart = pdist(np.array(owners)[:, None]) > 0  # the last to merge, whatever their distance
    merges = linkage(distances + apart * (distances.max() + 1), "average")[:, :2]
    return Hierarchy(leaf, merges.astype(np.int32), int(labels.max()) + 1)
