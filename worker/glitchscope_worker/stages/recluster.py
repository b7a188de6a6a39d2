"""Cluster a selection by itself, and answer with each glitch's group."""

import numpy as np
import torch

from glitchscope.catalog.state import find_run
from glitchscope.runs.loading import current_points
from glitchscope.runs.tree import Tree
from glitchscope_worker.science.clustering.flat import kmeans
from glitchscope_worker.science.clustering.graph import graph_hierarchy, neighbour_count
from glitchscope_worker.science.clustering.hierarchy import Ints, by_size
from glitchscope_worker.science.neighbours import nearest_among, nearest_neighbours
from glitchscope_worker.stages.context import Context


def run(context: Context) -> None:
    question = context.job.parameters
    with context.catalog.session() as session:
        points = current_points(session, context.home, find_run(session, question["run"]))
    latents = torch.from_numpy(points.latent[points.index(np.array(question["ids"]))])
    groups = _groups(latents, question["clusters"])
    with context.finish() as (_, job, _):
        job.result = {"groups": groups.tolist()}


def _groups(latents: torch.Tensor, count: int | None) -> Ints:
    neighbours = nearest_neighbours(latents, neighbour_count(len(latents)))[1].int().numpy()
    hierarchy = graph_hierarchy(latents.numpy(), neighbours)
    count = count or max(hierarchy.clusters, 2)
    if count > hierarchy.clusters:  # there are not that many gaps, so cut through the middle
        return kmeans(latents.numpy(), count, seed=0)
    inside = hierarchy.leaf >= 0  # an outlier goes with its nearest neighbour
    mask = torch.from_numpy(inside)
    nearest = nearest_among(latents[~mask], latents[mask], 1)[1][:, 0].numpy()
    leaf = hierarchy.leaf.copy()
    leaf[~inside] = leaf[inside][nearest]
    return by_size(Tree(hierarchy.merges).cluster_of_leaf(count)[leaf])
