"""The map, the clusterings and the search for neighbours, on synthetic latents."""

import math
import subprocess
import sys
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from sklearn.cluster import SpectralClustering
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from benchmarks.speed.latents import synthetic
from benchmarks.speed.timing import PAPER_GLITCHES, Bench, Row, duration, versus
from glitchscope_worker.science.clustering.flat import spectral as our_spectral
from glitchscope_worker.science.clustering.graph import graph_hierarchy
from glitchscope_worker.science.clustering.sweep import sweep as our_sweep
from glitchscope_worker.science.neighbours import nearest_among, nearest_neighbours

# Each is a whole process, with the paper's settings. Only ours has a seed, since a seed would
# hold umap-learn to one thread.
OUR_MAP = """
import torch
from glitchscope_worker.science.mapping import lay_out
positions = lay_out(torch.from_numpy(latents), 10, 0.05, 0)
"""
PEER_MAP = """
from umap import UMAP
reducer = UMAP(n_components=3, n_neighbors=10, min_dist=0.05, compatibility_layout=True)
positions = reducer.fit_transform(latents)
"""
TRUSTED_SAMPLE = 5000


def _cold(bench: Bench, script: str, latents: NDArray[np.float32]) -> tuple[float, float]:
    """Return the seconds that a new process takes over a map, and the map's trustworthiness."""
    given, made = bench.scratch / "latents.npy", bench.scratch / "positions.npy"
    np.save(given, latents)
    whole = f"import sys, numpy\nlatents = numpy.load(sys.argv[1]){script}"
    command = [sys.executable, "-c", f"{whole}numpy.save(sys.argv[2], positions)", given, made]
    seconds, _ = bench.once(lambda: subprocess.run(list(map(str, command)), check=True))
    sample = slice(TRUSTED_SAMPLE)  # the latents are in random order
    return seconds, trustworthiness(latents[sample], np.load(made)[sample], n_neighbors=10)


def cold_map(bench: Bench) -> Iterator[Row]:
    latents, _ = synthetic(bench.size(PAPER_GLITCHES, least=4200), 512)
    if bench.scale == 1:  # numba compiles once for an installation, which neither side pays here
        for script in (OUR_MAP, PEER_MAP):
            _cold(bench, script, latents)  # smaller ones would take other paths
    (ours, trust), (theirs, peer_trust) = (_cold(bench, s, latents) for s in (OUR_MAP, PEER_MAP))
    work = f"The map of {len(latents):,} x 512 latents, from a cold process"
    yield versus(work, ours, "umap-learn", theirs, 3)
    compared = (f"{trust:.3f}", f"umap-learn: {peer_trust:.3f}")
    yield Row(
        "The trustworthiness of that map", *compared, "Within 0.01", trust >= peer_trust - 0.01
    )


def _positions(count: int) -> NDArray[np.float64]:
    """Return points like a map's: unequal, stretched clouds in three dimensions."""
    points, truth = synthetic(count, 3)
    centres = np.random.default_rng(1).normal(0, 6, (truth.max() + 1, 3))
    return np.asarray(3 * points + centres[truth])


def spectral(bench: Bench) -> Iterator[Row]:
    points = _positions(bench.size(12_000, least=1000))
    ours = bench.best(lambda: our_spectral(points, 8, 0))
    gamma = 1 / (2 * np.median(pdist(points[:3000], "sqeuclidean")))
    peer = SpectralClustering(8, gamma=gamma, random_state=0)
    theirs, labels = bench.once(lambda: peer.fit_predict(points))
    name = f"scikit-learn (ARI {adjusted_rand_score(labels, our_spectral(points, 8, 0)):.2f})"
    yield versus(f"Spectral clustering of {len(points):,} points", ours, name, theirs, 100)


def sweep(bench: Bench) -> Iterator[Row]:
    points = _positions(bench.size(PAPER_GLITCHES, least=1000))
    seconds, _ = bench.once(lambda: our_sweep(points, 0))
    work = f"The sweep of k and seeds, {len(points):,} points"
    yield Row(work, duration(seconds), target="60 s", met=seconds <= 60)


def growth(bench: Bench) -> Iterator[Row]:
    from glitchscope_worker.science.mapping import lay_out

    sizes = bench.size(45_000, least=1000), bench.size(450_000, least=10_000)
    lay_out(
        torch.from_numpy(synthetic(min(sizes[1], 12_000), 32)[0]), 15, 0.1, 0
    )  # loads numba's code
    timings: dict[str, list[float]] = {"Neighbours": [], "Clustering": [], "The map": []}
    for size in sizes:
        points, truth = synthetic(size, 32)
        latents = torch.from_numpy(points)
        marks = [bench.now()]
        found = nearest_neighbours(latents, 15)[1]
        marks.append(bench.now())
        graph_hierarchy(points, found.int().numpy())
        marks.append(bench.now())
        lay_out(latents, 15, 0.1, 0)
        for series, seconds in zip(timings.values(), np.diff([*marks, bench.now()]), strict=True):
            series.append(seconds)
    limit = sizes[1] * math.log(sizes[1]) / (sizes[0] * math.log(sizes[0]))
    for name, (small, large) in timings.items():
        yield Row(
            f"{name}, from {sizes[0]:,} to {sizes[1]:,} x 32 latents",
            f"{duration(small)} to {duration(large)}, {large / small:.1f}x",
            target=f"n log n: {limit:.1f}x",
            met=bool(large / small <= limit),
        )
    rare = np.flatnonzero(np.bincount(truth)[truth] < 0.002 * len(truth))
    overall, of_rare = (_recall(latents, found, some[:2000]) for some in (np.arange(2000), rare))
    recalls = f"{overall:.3f}; {of_rare:.3f} in families under 0.2%"
    yield Row(f"Recall of 15 neighbours among {sizes[1]:,} latents", recalls)


def _recall(latents: torch.Tensor, found: torch.Tensor, sample: NDArray[np.int64]) -> float:
    true = nearest_among(latents[sample], latents, found.shape[1] + 1)[1][:, 1:]
    return float((found[sample][:, :, None] == true[:, None]).any(2).float().mean())
