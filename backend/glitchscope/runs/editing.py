"""Change how a run is divided into clusters. Labels are on glitches, so none is touched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.families import free_colour
from glitchscope.catalog.history import Editor, add_event, events_since, overtaken
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Cluster, Run
from glitchscope.errors import ConflictError, NotFoundError, UserError
from glitchscope.runs.cut import Cut
from glitchscope.runs.points import Indices
from glitchscope.runs.tree import Tree


def active_clusters(session: Session, clustering_id: int | None) -> list[Cluster]:
    query = select(Cluster).where(Cluster.clustering_id == clustering_id, Cluster.active)
    return list(session.scalars(query.order_by(Cluster.id)))


def lock_cluster(session: Session, cluster_id: int) -> tuple[Cluster, Run]:
    """Begin a change to a cluster, and return it with its run."""
    revise(session)
    cluster = session.get(Cluster, cluster_id)
    if cluster is None:
        raise NotFoundError(f"There is no cluster {cluster_id}.")
    run = session.scalar(select(Run).filter_by(clustering_id=cluster.clustering_id))
    if run is None or run.completed is None:
        raise NotFoundError(f"The run of cluster {cluster_id} is deleted or unfinished.")
    if not cluster.active:
        raise ConflictError(f"Cluster {cluster_id} has since been split or merged.")
    return cluster, run


@contextmanager
def recorded(session: Session, run: Run, description: str, editor: Editor) -> Iterator[None]:
    """Enter the change that is made to a run's cut within this in the history."""
    revise(session)
    for event in events_since(session, editor.seen):
        if event.after and event.after.get("run") == run.id:
            raise overtaken(event, "these clusters")
    before = {cluster.id for cluster in active_clusters(session, run.clustering_id)}
    yield
    after = {cluster.id for cluster in active_clusters(session, run.clustering_id)}
    if after != before:
        old, new = (
            {"run": run.id, "clusters": sorted(ids)} for ids in (before - after, after - before)
        )
        add_event(session, description, editor.author, old, new)


def cut_at(session: Session, clustering_id: int, tree: Tree, count: int) -> None:
    if count > tree.leaf_count:
        raise UserError(f"This clustering has at most {tree.leaf_count} clusters, not {count}.")
    _replace(session, clustering_id, active_clusters(session, clustering_id), tree.cut(count))


def can_split(cluster: Cluster) -> bool:
    return len(cluster.leaves) > 1 and not cluster.glitches


def split(session: Session, cluster: Cluster, tree: Tree) -> None:
    if not can_split(cluster):
        raise ConflictError(
            f"The tree has no finer parts of cluster {cluster.id}. Cluster its members again."
        )
    _replace(session, cluster.clustering_id, [cluster], tree.split(cluster.leaves))


def merge(session: Session, clusters: list[Cluster], cut: Cut) -> None:
    if len({cluster.clustering_id for cluster in clusters}) > 1:
        raise UserError("Only clusters of the same run can be merged.")
    first = clusters[0]
    leaves = sorted(leaf for cluster in clusters for leaf in cluster.leaves)
    taken = np.isin(cut.cluster, [cluster.id for cluster in clusters if cluster.glitches])
    if not taken.any():
        _replace(session, first.clustering_id, clusters, [leaves])
        return
    for cluster in clusters:
        cluster.active = False
    _add(session, first.clustering_id, leaves, cut.points.id[taken], first.colour)


def carve(session: Session, clustering_id: int, groups: Sequence[Indices]) -> None:
    """Make a cluster of each group of glitch ids, whichever clusters they are in now."""
    taken = {cluster.colour for cluster in active_clusters(session, clustering_id)}
    for glitch_ids in groups:
        colour = free_colour(taken)
        _add(session, clustering_id, [], glitch_ids, colour)
        taken.add(colour)


def _add(
    session: Session, clustering_id: int, leaves: list[int], glitch_ids: Indices, colour: int
) -> None:
    glitches = glitch_ids.astype("<u4").tobytes()
    session.add(
        Cluster(
            clustering_id=clustering_id,
            leaves=leaves,
            glitches=glitches,
            active=True,
            colour=colour,
        )
    )
    session.flush()


def _replace(
    session: Session, clustering_id: int, old: list[Cluster], new: list[list[int]]
) -> None:
    """Swap clusters for other groups of their leaves. A group seen before gets its id back."""
    plain = select(Cluster).filter_by(clustering_id=clustering_id, glitches=None)
    known = {tuple(cluster.leaves): cluster for cluster in session.scalars(plain)}
    inherited = {leaf: cluster.colour for cluster in old for leaf in cluster.leaves}
    wanted = set(map(tuple, new))
    for cluster in old:
        cluster.active = tuple(cluster.leaves) in wanted and not cluster.glitches
    taken = {cluster.colour for cluster in active_clusters(session, clustering_id)}
    for leaves in sorted(new, key=len, reverse=True):
        cluster = known.get(tuple(leaves)) or Cluster(clustering_id=clustering_id, leaves=leaves)
        if not cluster.active:
            cluster.active, cluster.colour = True, free_colour(taken, inherited.get(leaves[0], 0))
            taken.add(cluster.colour)
            session.add(cluster)
    session.flush()
