"""Clusters: list them, name them, and change the cut."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy.orm import Session

from glitchscope.api.dependencies import LARGEST_ID, Id, RunDep, SessionDep, ViewsDep
from glitchscope.catalog import labels
from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Run
from glitchscope.runs import editing
from glitchscope.runs.cut import Cut, Summary
from glitchscope.runs.naming import Naming, name_clusters
from glitchscope.runs.views import RunViews

router = APIRouter(tags=["clusters"])

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^\x00]*$")
]


@dataclass(frozen=True)
class ClusterRecord(Summary):
    """A cluster. Its name is the family that more than half of its members are labelled with.

    `colour` is a place in the page's palette, which a family keeps in every run. `stability` is 1
    if other seeds find exactly this cluster again. `typical` and `borderline` are glitch ids.
    """

    id: int
    name: str | None
    colour: int
    can_split: bool


class Clusters(BaseModel):
    items: list[ClusterRecord] = Field(description="The largest first.")
    outliers: int = Field(description="How many glitches fit in no cluster.")
    automatic_cut: int = Field(description="How many clusters the run chose by itself.")
    finest_cut: int = Field(description="The most clusters that it can be cut into.")


class Name(BaseModel):
    name: Text | None = Field(description="Empty or null takes the members' labels away.")
    author: Text | None = None


class CutAt(BaseModel):
    clusters: int | None = Field(ge=1, description="How many; null is the automatic cut.")


class Merge(BaseModel):
    ids: set[Annotated[int, Field(ge=1, le=LARGEST_ID)]] = Field(min_length=2, max_length=1000)


@router.get("/runs/{run}/clusters")
def list_clusters(session: SessionDep, views: ViewsDep, run: RunDep) -> Clusters:
    """List a run's clusters at its current cut."""
    return _clusters(session, views, run)


@router.patch("/clusters/{cluster_id}")
def name_cluster(session: SessionDep, views: ViewsDep, cluster_id: Id, body: Name) -> ClusterRecord:
    """Label every member of a cluster, as one event that can be undone."""
    _, run = editing.lock_cluster(session, cluster_id)
    cut = views.cut(session, run)
    family, description = None, f"Cleared the name of cluster {cluster_id}"
    if body.name:
        family = labels.find_or_add_family(session, body.name)
        description = f"Named cluster {cluster_id} “{family.name}”"
    members = cut.points.id[cut.members[cluster_id]].tolist()
    colour = name_clusters(session, cut)[cluster_id].colour
    labels.label(session, members, family, description, body.author, colour)
    record = _records(cut, name_clusters(session, cut))[cluster_id]
    session.commit()
    return record


@router.put("/runs/{run}/cut")
def cut_tree(session: SessionDep, views: ViewsDep, run: RunDep, body: CutAt) -> Clusters:
    """Go coarser or finer everywhere at once. This replaces earlier splits and merges."""
    tree = views.file(run).tree
    assert run.clustering is not None
    revise(session)
    editing.cut_at(session, run.clustering.id, tree, body.clusters or run.clustering.automatic_cut)
    session.commit()
    return _clusters(session, views, run)


@router.post("/clusters/{cluster_id}/split")
def split_cluster(session: SessionDep, views: ViewsDep, cluster_id: Id) -> Clusters:
    """Split a cluster in two where it holds together least."""
    cluster, run = editing.lock_cluster(session, cluster_id)
    editing.split(session, cluster, views.file(run).tree)
    session.commit()
    return _clusters(session, views, run)


@router.post("/clusters/merge")
def merge_clusters(session: SessionDep, views: ViewsDep, body: Merge) -> Clusters:
    found = [editing.lock_cluster(session, cluster_id) for cluster_id in sorted(body.ids)]
    editing.merge(session, [cluster for cluster, _ in found])
    session.commit()
    return _clusters(session, views, found[0][1])


def _clusters(session: Session, views: RunViews, run: Run) -> Clusters:
    if run.clustering is None:
        return Clusters(items=[], outliers=0, automatic_cut=0, finest_cut=0)
    view = views.view(session, run)
    return Clusters(
        items=list(_records(view.cut, view.names).values()),
        outliers=int((view.cut.cluster < 0).sum()),
        automatic_cut=run.clustering.automatic_cut,
        finest_cut=views.file(run).tree.leaf_count,
    )


def _records(cut: Cut, names: dict[int, Naming]) -> dict[int, ClusterRecord]:
    can_split = {cluster.id: len(cluster.leaves) > 1 for cluster in cut.clusters}
    return {
        key: ClusterRecord(
            id=key, can_split=can_split[key], **vars(naming), **vars(cut.summaries[key])
        )
        for key, naming in names.items()
    }
