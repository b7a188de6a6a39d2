"""Neighbours, clusters and their indices, against scikit-learn where it has them."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn import metrics
from sklearn.cluster import SpectralClustering
from sklearn.neighbors import NearestNeighbors

from benchmarks.speed.latents import synthetic
from glitchscope.runs.tree import Tree
from glitchscope_worker.science.clustering.flat import flat_hierarchy, kmeans, spectral
from glitchscope_worker.science.clustering.graph import graph_hierarchy, neighbour_count
from glitchscope_worker.science.clustering.sweep import davies_bouldin, mean_silhouettes, sweep
from glitchscope_worker.science.neighbours import nearest_among, nearest_neighbours


def blobs(sizes, dimensions, apart, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = rng.normal(size=(len(sizes), dimensions)) * apart
    return centres[truth] + rng.normal(size=(len(truth), dimensions)), truth


def graph(points):
    neighbours = nearest_neighbours(torch.from_numpy(points), neighbour_count(len(points)))[1]
    return graph_hierarchy(points, neighbours.numpy())


def labels(hierarchy, clusters=None):
    of_leaf = np.full(len(hierarchy.merges) + 2, -1)
    for label, leaves in enumerate(Tree(hierarchy.merges).cut(clusters or hierarchy.clusters)):
        of_leaf[leaves] = label
    return of_leaf[hierarchy.leaf]


def test_neighbours_match_scikit_learn():
    points = blobs([3000, 500], 20, 3)[0] + 100
    distances, indices = nearest_neighbours(torch.from_numpy(points), 8)
    expected = NearestNeighbors(n_neighbors=8).fit(points).kneighbors()
    np.testing.assert_allclose(distances, expected[0], rtol=1e-3)
    assert (indices.numpy() == expected[1]).mean() > 0.999


def test_a_query_finds_the_same_neighbours_alone_as_among_others():
    points = torch.from_numpy(blobs([3000, 500], 20, 3)[0] + 100)
    queries, reference = points[::5], points[torch.arange(3500) % 5 > 0]
    distances, indices = nearest_among(queries, reference, 8)
    expected = NearestNeighbors(n_neighbors=8).fit(reference).kneighbors(queries)
    np.testing.assert_allclose(distances, expected[0], rtol=1e-4)
    alone = nearest_among(queries[600:601], reference, 8)
    assert torch.equal(alone[0][0], distances[600])
    assert torch.equal(alone[1][0], indices[600])


def test_approximate_neighbours_keep_the_rare_families(monkeypatch):
    monkeypatch.setattr("glitchscope_worker.science.cells.LARGEST_CELL", 96)  # as if of 60,000
    points, truth = synthetic(15_000, 16)
    points = torch.from_numpy(points)
    found = nearest_neighbours(points, 5, exact=False)[1]
    for sample, least in ((np.arange(500), 0.97), (np.flatnonzero(truth >= 5), 0.99)):
        true = nearest_among(points[sample], points, 6)[1][:, 1:]
        assert (found[sample][:, :, None] == true[:, None]).any(2).float().mean() >= least


def test_a_sketch_of_many_dimensions_keeps_the_families_that_it_cannot_see():
    spreads = np.where(np.arange(200) < 64, 1, 0.05)
    points = np.random.default_rng(0).normal(size=(3000, 200)) * spreads
    points[:10, -1] += 13  # too few to make that a principal component
    distances, found = nearest_neighbours(torch.from_numpy(points), 9, exact=False)
    true = NearestNeighbors(n_neighbors=9).fit(points).kneighbors()[1]
    hits = (found.numpy()[:, :, None] == true[:, None]).any(2)
    assert hits.mean() >= 0.99
    assert hits[:10].all()
    apart = np.linalg.norm(points[found] - points[:, None], axis=2)
    np.testing.assert_allclose(distances, apart, rtol=1e-3)


@pytest.mark.parametrize(("count", "dimensions"), [(2, 4), (30, 4), (1000, 4), (30, 200)])
def test_equal_points_have_approximate_neighbours_other_than_themselves(count, dimensions):
    distances, indices = nearest_neighbours(torch.ones(count, dimensions), 15, exact=False)
    assert not distances.any()
    assert all(len({own, *row}) == min(count, 16) for own, row in enumerate(indices.tolist()))


@pytest.mark.parametrize(
    ("sizes", "dimensions", "apart"),
    [([3500, 600, 450, 200, 120, 60, 40, 30], 3, 8), ([700, 300, 150, 50], 32, 1)],
    ids=["map", "latents"],
)
def test_spectral_clustering_matches_scikit_learn(sizes, dimensions, apart):
    points, _ = blobs(sizes, dimensions, apart)
    gamma = 1 / (2 * np.median(pdist(points, "sqeuclidean")))
    expected = SpectralClustering(len(sizes), gamma=gamma, random_state=0).fit_predict(points)
    assert metrics.adjusted_rand_score(spectral(points, len(sizes), 0), expected) >= 0.99


def test_spectral_clustering_handles_the_papers_size():
    points, truth = blobs([20000, 15345, 10000], 3, 12, seed=1)
    assert metrics.adjusted_rand_score(spectral(points, 3, 0), truth) > 0.99


def test_indices_match_scikit_learn():
    points, _ = blobs([200, 80, 20], 3, 2)
    trials = np.stack([kmeans(points, 5, seed, starts=1) for seed in range(3)])
    trials[0, 0] = 5  # a cluster of one
    distances = torch.cdist(*[torch.from_numpy(points)] * 2).float()
    expected = [metrics.silhouette_score(points, trial) for trial in trials]
    np.testing.assert_allclose(mean_silhouettes(distances, trials), expected, atol=1e-4)
    for trial in trials:
        assert davies_bouldin(points, trial) == pytest.approx(
            metrics.davies_bouldin_score(points, trial)
        )


def test_the_sweep_points_to_the_true_k():
    points, truth = blobs([60] * 6, 3, 30, seed=2)
    rows, found = sweep(points, 0)
    for method in ("spectral", "kmeans"):
        own = [row for row in rows if row.method == method]
        assert [row.k for row in own] == list(range(4, 13))
        best = max(own, key=lambda row: row.silhouette)
        assert best.k == min(own, key=lambda row: row.davies_bouldin).k == 6
        assert metrics.adjusted_rand_score(found[rows.index(best)], truth) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_keeps_rare_families_beside_a_huge_one(seed):
    points, truth = blobs([6000, 700, 60, 27], 6, 5, seed)
    found = labels(graph(points))
    assert found.max() == 3
    assert all(
        np.bincount(found[truth == f] + 1).max() >= 0.95 * (truth == f).sum() for f in range(4)
    )


@pytest.mark.parametrize(("count", "dimensions"), [(60, 5), (400, 3), (5000, 5), (3000, 30)])
def test_one_family_is_not_cut_up(count, dimensions):
    assert graph(blobs([count], dimensions, 0)[0]).clusters <= 2


def test_strangers_are_outliers():
    points, _ = blobs([300, 300], 6, 5)
    strangers = np.array([[60.0] * 6, [-60] * 6, [-60.5] * 6])
    found = labels(graph(np.r_[points, strangers]))
    assert (found[-3:] == -1).all()
    assert (found[:-3] == -1).sum() <= 2


def test_equal_points_are_no_trouble():
    points = np.repeat(np.eye(2), 40, axis=0)
    assert metrics.adjusted_rand_score(labels(graph(points)), points[:, 0]) == 1


@settings(max_examples=15)
@given(st.lists(st.integers(20, 120), min_size=2, max_size=5), st.integers(0, 99), st.booleans())
def test_every_cut_of_a_tree_nests_in_the_coarser_one(sizes, seed, flat):
    points, _ = blobs(sizes, 4, 3, seed)
    given_labels = kmeans(points, 3, seed)
    hierarchy = flat_hierarchy(points, given_labels, seed) if flat else graph(points)
    tree = Tree(hierarchy.merges)
    assert set(hierarchy.leaf) - {-1} == set(range(tree.leaf_count))
    if flat:
        assert metrics.adjusted_rand_score(labels(hierarchy), given_labels) == 1
    for count in range(1, tree.leaf_count):
        coarse, fine = tree.cut(count), tree.cut(count + 1)
        (parted,) = [leaves for leaves in coarse if leaves not in fine]
        assert sorted(tree.split(parted)) == sorted(
            leaves for leaves in fine if leaves not in coarse
        )


def test_most_strings_stay_whole_but_a_gap_parts_two():
    rng, counts = np.random.default_rng(5), []
    for gap in [0] * 40 + [4] * 40:
        along = rng.uniform(0, 10, 70)
        points = rng.normal(0, 0.2, (70, 32))
        points[:, 0] += along + gap * (along > 5)
        neighbours = nearest_neighbours(torch.from_numpy(points), 15)[1].int().numpy()
        counts.append(graph_hierarchy(points, neighbours).clusters)
    assert np.mean(np.equal(counts[:40], 1)) >= 0.65  # the share of links alone gives 0.15
    assert min(counts[40:]) >= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_sparse_family_is_not_swallowed_by_the_dense_one_that_it_links_to(seed):
    points, sparse = np.random.default_rng(seed).normal(size=(1540, 16)), np.arange(1540) >= 1500
    points[~sparse, 6:] = 0
    points[sparse, 6] += 4
    found = labels(graph(points))
    assert found.max() == 1
    assert metrics.adjusted_rand_score(found, sparse) > 0.8
