"""What a selection is taken from."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from glitchscope.catalog import families
from glitchscope.catalog.contents import in_run
from glitchscope.catalog.state import current_run, find_run
from glitchscope.catalog.tables import Cluster, Run, Trigger
from glitchscope.errors import NotFoundError
from glitchscope.runs.selection import Selection


def run_of(session: Session, selection: Selection) -> Run | None:
    return current_run(session) if selection.run is None else find_run(session, selection.run)


def candidates(session: Session, selection: Selection) -> ColumnElement[bool]:
    """Return the condition on `Trigger` that holds before any filter: a run, or the catalog."""
    if selection.run is None:
        return Trigger.listed.is_(True)
    return in_run(Trigger.dataset_id, find_run(session, selection.run))


def check_names(session: Session, selection: Selection) -> None:
    """Refuse a mistyped family or cluster, which would otherwise quietly export too little."""
    run = run_of(session, selection)
    if selection.family:
        names = sorted(family.name for family in families.in_use(session))
        for name in selection.family:
            if name not in names:
                known = (
                    f"The families are {', '.join(names)}." if names else "Name a cluster first."
                )
                raise NotFoundError(f"No glitch is labelled {name!r}. {known}")
    if selection.cluster:
        query = select(Cluster.id).filter_by(clustering_id=run and run.clustering_id, active=True)
        ids = sorted(session.scalars(query))
        for key in selection.cluster:
            if key not in ids:
                known = ", ".join(map(str, ids)) or "none"
                raise NotFoundError(f"There is no cluster {key} at this cut, which has {known}.")
