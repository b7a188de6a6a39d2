"""Cluster, work out the diagnostics, and make the run current."""

import time
from dataclasses import asdict

import numpy as np
import torch
from numpy.typing import NDArray
from sqlalchemy import select

from glitchscope.catalog.database import insert_rows
from glitchscope.catalog.tables import (
    Clustering,
    Json,
    Membership,
    Run,
)
from glitchscope.parameters.learning import ClusterParameters, LearningParameters
from glitchscope.runs.editing import cut_at
from glitchscope.runs.tree import ClusteringFile, Tree
from glitchscope_worker.science.clustering import sweep
from glitchscope_worker.science.clustering.flat import flat_hierarchy, kmeans, spectral
from glitchscope_worker.science.clustering.graph import graph_hierarchy, neighbour_count
from glitchscope_worker.science.clustering.hierarchy import Hierarchy, Ints
from glitchscope_worker.science.neighbours import nearest_neighbours
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device
from glitchscope_worker.stages.learning import to_learn
from glitchscope_worker.stages.place import complete

REPEATS = 5  # with other seeds, to measure each cluster's stability
REPEAT_SHARE = 0.9  # of the glitches, since a seed alone barely moves some methods
STEPS = REPEATS + sweep.ROWS


def run(context: Context) -> None:
    with context.catalog.session() as session:
        clustered = context.run(session).clustering_id is not None
    if not clustered:
        _make_clustering(context)
    complete(context)


def _make_clustering(context: Context) -> None:
    began = time.monotonic()
    p = LearningParameters.among(context.job.parameters)
    with context.catalog.session() as session:
        new_run = context.run(session)
        known, places = to_learn(session, context.home, new_run)
        # The sweep depends only on the points of the map, so an earlier clustering may have it.
        same_map = select(Clustering).join(Run).where(Run.map_id == new_run.map_id)
        earlier = session.scalar(same_map.where(Clustering.glitches == len(places)).limit(1))
    trigger_ids, positions = known.trigger[places].tolist(), known.position[places]
    latents, count = torch.from_numpy(known.latent[places]), len(places)
    k = neighbour_count(count)
    device = choose_device(context.catalog.settings)
    # With some to spare, so that each repeat finds its neighbours among these.
    nearest = nearest_neighbours(latents.to(device), 2 * k)[1].int().cpu().numpy()
    points = positions if p.clustering != "graph" and p.cluster_space == "map" else latents.numpy()

    hierarchy = _cluster(p, points, nearest[:, :k], p.seed)
    repeats = []
    for repeat in range(1, REPEATS + 1):
        kept = np.random.default_rng([p.seed, repeat]).permutation(count) < REPEAT_SHARE * count
        again = _cluster(p, points[kept], _among(nearest, kept, k), p.seed + repeat)
        leaf = np.full(count, -1, np.int32)
        leaf[kept] = again.leaf
        repeats.append((leaf, Tree(again.merges)))
        context.progress(repeat, STEPS)
    rows, sweep_labels = _sweep(context, positions, p.seed, earlier)

    tree = Tree(hierarchy.merges)
    file = context.folder("clusterings") / "tree.safetensors"
    ClusteringFile(tree, nearest[:, :k], repeats, sweep_labels).save(file)
    path = context.publish(file)
    with context.write() as (session, _, _):
        clustering = Clustering(
            map_id=new_run.map_id,
            parameters=p.model_dump(include={"seed", *ClusterParameters.model_fields}),
            path=path,
            automatic_cut=hierarchy.clusters,
            sweep=rows,
            glitches=count,
            seconds=None if earlier else time.monotonic() - began,
        )
        session.add(clustering)
        session.flush()
        members = [
            {
                "clustering_id": clustering.id,
                "trigger_id": trigger_id,
                "leaf": None if leaf < 0 else leaf,
            }
            for trigger_id, leaf in zip(trigger_ids, hierarchy.leaf.tolist(), strict=True)
        ]
        insert_rows(session, Membership, members)
        cut_at(session, clustering.id, tree, hierarchy.clusters)
        context.run(session).clustering_id = clustering.id


def _cluster(
    p: ClusterParameters, points: NDArray[np.floating], neighbours: Ints, seed: int
) -> Hierarchy:
    if p.clustering == "graph":
        return graph_hierarchy(points, neighbours)
    method = spectral if p.clustering == "spectral" else kmeans
    return flat_hierarchy(points, method(points, p.k, seed), seed)


def _among(nearest: Ints, kept: NDArray[np.bool_], k: int) -> Ints:
    """Return the `k` nearest kept neighbours of each kept point, numbered among the kept."""
    first = np.argsort(~kept[nearest[kept]], axis=1, kind="stable")[:, :k]
    neighbours = np.take_along_axis(nearest[kept], first, 1)
    renumbered = np.cumsum(kept, dtype=np.int32) - 1
    return np.where(kept[neighbours], renumbered[neighbours], renumbered[kept, None])


def _sweep(
    context: Context, positions: NDArray[np.float64], seed: int, earlier: Clustering | None
) -> tuple[list[Json], NDArray[np.uint8]]:
    if earlier:
        return earlier.sweep, ClusteringFile.load(context.home / earlier.path).sweep_labels
    rows, labels = sweep.sweep(
        positions, seed, lambda done: context.progress(REPEATS + done, STEPS)
    )
    return list(map(asdict, rows)), labels
