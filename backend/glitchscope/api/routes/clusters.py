"""Clusters: list them, name them, and change the cut."""

from dataclasses import dataclass, replace

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.api.dependencies import BrokerDep, Id, RunDep, SessionDep, ViewsDep
from glitchscope.api.editing import Edit, GlitchIds, Text
from glitchscope.api.identity import UserDep
from glitchscope.api.routes.history import EventRecord, commit
from glitchscope.catalog import labels
from glitchscope.catalog.state import revision
from glitchscope.catalog.tables import LabelEvent, Run
from glitchscope.errors import ConflictError, UserError
from glitchscope.jobs.questions import ask
from glitchscope.runs import editing, selection
from glitchscope.runs.cut import Summary
from glitchscope.runs.naming import Offer, offers
from glitchscope.runs.views import RunView, RunViews

router = APIRouter(tags=["clusters"])

RECLUSTER_SIZES = (12, 200_000)


@dataclass(frozen=True)
class ClusterRecord(Summary):
    """A cluster. Its name is the family that more than half of its members are labelled with.

    `colour` is a place in the page's palette, which a family keeps in every run. `stability` is 1
    if other seeds find exactly this cluster again. `typical` and `borderline` are glitch ids.
    `offers` are the commonest names among its members.
    """

    id: int
    name: str | None
    colour: int
    can_split: bool
    offers: list[Offer]


@dataclass(frozen=True)
class NamedCluster(ClusterRecord):
    event: EventRecord


class Clusters(BaseModel):
    items: list[ClusterRecord] = Field(description="The largest first.")
    outliers: int = Field(description="How many glitches fit in no cluster.")
    automatic_cut: int = Field(description="How many clusters the run chose by itself.")
    finest_cut: int = Field(description="The most clusters that it can be cut into.")
    revision: int = Field(description="The catalog's revision when this was read.")
    event: EventRecord | None = Field(None, description="The change that was just made, if any.")


class Name(Edit):
    name: Text | None = Field(description="Empty or null takes the members' labels away.")
    keep_labels: bool = Field(False, description="Label only the members that have no label.")


class CutAt(Edit):
    clusters: int | None = Field(ge=1, description="How many; null is the automatic cut.")


class Merge(Edit):
    ids: set[selection.Id] = Field(min_length=2, max_length=1000)


class Recluster(Edit):
    ids: GlitchIds
    clusters: int | None = Field(
        None, ge=1, le=100, description="How many to make. Null finds that, and makes at least two."
    )


@router.get("/runs/{run}/clusters")
def list_clusters(session: SessionDep, views: ViewsDep, run: RunDep) -> Clusters:
    """List a run's clusters at its current cut."""
    return _clusters(session, views, run)


@router.patch("/clusters/{cluster_id}")
def name_cluster(
    session: SessionDep, views: ViewsDep, user: UserDep, cluster_id: Id, body: Name
) -> NamedCluster:
    """Label every member of a cluster, as one event that can be undone."""
    _, run = editing.lock_cluster(session, cluster_id)
    view = views.view(session, run)
    if cluster_id not in view.names:
        raise ConflictError(f"The members of cluster {cluster_id} have since been clustered again.")
    family, description = None, f"Cleared the name of cluster {cluster_id}"
    if body.name:
        family = labels.family_called(session, body.name, body.by(user))
        description = f"Named cluster {cluster_id} “{family.name}”"
    members = view.cut.members[cluster_id]
    if body.keep_labels:
        members = members[view.family_of[members] == 0]
    ids, colour = view.cut.points.id[members].tolist(), view.names[cluster_id].colour
    event = commit(session, labels.label(session, ids, family, description, body.by(user), colour))
    named = _record(replace(view, verdicts=views.verdicts(session)), cluster_id)
    return NamedCluster(**vars(named), event=event)


@router.put("/runs/{run}/cut")
def cut_tree(
    session: SessionDep, views: ViewsDep, user: UserDep, run: RunDep, body: CutAt
) -> Clusters:
    """Go coarser or finer everywhere at once. This replaces earlier splits and merges."""
    tree = views.file(run).tree
    assert run.clustering is not None
    count = body.clusters or run.clustering.automatic_cut
    with editing.recorded(session, run, f"Cut run {run.id} into {count} clusters", body.by(user)):
        editing.cut_at(session, run.clustering.id, tree, count)
    return _commit(session, views, run)


@router.post("/clusters/{cluster_id}/split")
def split_cluster(
    session: SessionDep, views: ViewsDep, user: UserDep, cluster_id: Id, body: Edit | None = None
) -> Clusters:
    """Split a cluster in two where it holds together least."""
    cluster, run = editing.lock_cluster(session, cluster_id)
    with editing.recorded(session, run, f"Split cluster {cluster_id}", (body or Edit()).by(user)):
        editing.split(session, cluster, views.file(run).tree)
    return _commit(session, views, run)


@router.post("/clusters/merge")
def merge_clusters(session: SessionDep, views: ViewsDep, user: UserDep, body: Merge) -> Clusters:
    ids = sorted(body.ids)
    clusters, (run, *_) = zip(*(editing.lock_cluster(session, key) for key in ids), strict=True)
    cut = views.cut(session, run)
    description = f"Merged clusters {', '.join(map(str, ids))}"
    with editing.recorded(session, run, description, body.by(user)):
        editing.merge(session, list(clusters), cut)
    return _commit(session, views, run)


@router.post("/runs/{run}/recluster")
def recluster_selection(
    session: SessionDep,
    views: ViewsDep,
    broker: BrokerDep,
    user: UserDep,
    run: RunDep,
    body: Recluster,
) -> Clusters:
    """Cluster some glitches by themselves. They leave their clusters for new ones."""
    views.file(run)
    assert run.clustering_id is not None
    points = views.points(session, run)
    places = points.index(np.unique(body.ids))
    ids = points.id[places[(places >= 0) & points.embedded[places]]]
    fewest, most = max(RECLUSTER_SIZES[0], 2 * (body.clusters or 0)), RECLUSTER_SIZES[1]
    if not fewest <= len(ids) <= most:
        raise UserError(f"That takes {fewest} to {most:,} glitches with scans, not {len(ids):,}.")
    question = {"run": run.id, "ids": ids.tolist(), "clusters": body.clusters}
    groups = np.array(ask(broker, "recluster", question, seconds=300)["groups"])
    description = f"Clustered {len(ids):,} glitches again"
    with editing.recorded(session, run, description, body.by(user)):
        editing.carve(session, run.clustering_id, [ids[groups == key] for key in np.unique(groups)])
    return _commit(session, views, run)


def _commit(session: Session, views: RunViews, run: Run) -> Clusters:
    made = session.scalar(select(LabelEvent).filter_by(revision=revision(session)))
    session.commit()
    return _clusters(session, views, run).model_copy(
        update={"event": made and commit(session, made)}
    )


def _clusters(session: Session, views: RunViews, run: Run) -> Clusters:
    seen = revision(session)
    if run.clustering is None:
        return Clusters(items=[], outliers=0, automatic_cut=0, finest_cut=0, revision=seen)
    view = views.view(session, run)
    return Clusters(
        items=[_record(view, key) for key in view.names],
        outliers=int(((view.cut.cluster < 0) & view.cut.points.embedded).sum()),
        automatic_cut=run.clustering.automatic_cut,
        finest_cut=views.file(run).tree.leaf_count,
        revision=seen,
    )


def _record(view: RunView, key: int) -> ClusterRecord:
    cut = view.cut
    return ClusterRecord(
        id=key,
        can_split=any(cluster.id == key and editing.can_split(cluster) for cluster in cut.clusters),
        offers=offers(view.family_of[cut.members[key]], view.verdicts.families),
        **vars(view.names[key]),
        **vars(cut.summaries[key]),
    )
