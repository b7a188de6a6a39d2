"""Change where a clustering's tree is cut. Labels are on glitches, so none is touched."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.labels import free_colour
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Cluster, Run
from glitchscope.errors import ConflictError, NotFoundError, UserError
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
    if not cluster.active:
        raise ConflictError(f"Cluster {cluster_id} has since been split or merged.")
    return cluster, session.scalars(
        select(Run).filter_by(clustering_id=cluster.clustering_id)
    ).one()


def cut_at(session: Session, clustering_id: int, tree: Tree, count: int) -> None:
    if count > tree.leaf_count:
        raise UserError(f"This clustering has at most {tree.leaf_count} clusters, not {count}.")
    replace(session, clustering_id, active_clusters(session, clustering_id), tree.cut(count))


def split(session: Session, cluster: Cluster, tree: Tree) -> None:
    if len(cluster.leaves) < 2:
        raise ConflictError(f"Cluster {cluster.id} is too small to split.")
    replace(session, cluster.clustering_id, [cluster], tree.split(cluster.leaves))


def merge(session: Session, clusters: list[Cluster]) -> None:
    if len({cluster.clustering_id for cluster in clusters}) > 1:
        raise UserError("Only clusters of the same run can be merged.")
    leaves = sorted(leaf for cluster in clusters for leaf in cluster.leaves)
    replace(session, clusters[0].clustering_id, clusters, [leaves])


def replace(session: Session, clustering_id: int, old: list[Cluster], new: list[list[int]]) -> None:
    """Swap clusters for other groups of their leaves. A group seen before gets its id back."""
    known = {
        tuple(cluster.leaves): cluster
        for cluster in session.scalars(select(Cluster).filter_by(clustering_id=clustering_id))
    }
    inherited = {leaf: cluster.colour for cluster in old for leaf in cluster.leaves}
    unchanged = set(map(tuple, new)) & {tuple(cluster.leaves) for cluster in old}
    for cluster in old:
        cluster.active = tuple(cluster.leaves) in unchanged
    taken = {cluster.colour for cluster in known.values() if cluster.active}
    for leaves in sorted(new, key=len, reverse=True):
        if tuple(leaves) not in unchanged:
            cluster = known.get(tuple(leaves)) or Cluster(
                clustering_id=clustering_id, leaves=leaves
            )
            cluster.active, cluster.colour = True, free_colour(taken, inherited.get(leaves[0], 0))
            taken.add(cluster.colour)
            session.add(cluster)
    session.flush()
