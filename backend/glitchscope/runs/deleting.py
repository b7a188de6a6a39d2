"""Delete a run: its bulk data goes, and its glitches and their labels stay."""

import shutil
from pathlib import Path
from uuid import uuid4

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.contents import dataset_ids
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.state import current_run, revise
from glitchscope.catalog.tables import (
    Cluster,
    Dataset,
    Embedding,
    Job,
    Membership,
    Position,
    Run,
    Shard,
    Trigger,
)
from glitchscope.errors import ConflictError, NotFoundError
from glitchscope.runs.loading import snapshot_path

_ACTIVE = Job.state.in_(("queued", "running"))


def delete_run(catalog: Catalog, run_id: int) -> int:
    """Delete what no other run uses, and return how many bytes of files that freed."""
    with catalog.session.begin() as session:
        revise(session)
        run = session.get(Run, run_id)
        if run is None or run.deleted:
            raise NotFoundError(f"There is no run {run_id}.")
        if run is current_run(session):
            raise ConflictError(f"Run {run_id} is current. Make another run current first.")
        # Its unfinished retrainings go with it, or they would keep its scans alive unseen.
        doomed = (Run.id == run_id) | ((Run.parent_id == run_id) & Run.completed.is_(None))
        if job := session.scalar(select(Job.id).join(Run).where(doomed, _ACTIVE)):
            raise ConflictError(f"Job {job} is at work on run {run_id}. Wait for it, or cancel it.")
        runs = session.scalars(select(Run).where(doomed, Run.deleted.is_(None))).all()
        paths = [catalog.home / path for each in runs for path in _release(session, each)]
        paths.append(snapshot_path(catalog.home, run))
    return sum(map(_remove, paths))


def _release(session: Session, run: Run) -> list[str]:
    """Delete a run's rows, and return the paths that no row needs any more."""
    others = session.scalars(select(Run).where(Run.id != run.id, Run.deleted.is_(None))).all()
    paths = []
    if run.clustering:
        session.execute(delete(Membership).filter_by(clustering_id=run.clustering_id))
        session.execute(
            update(Cluster).filter_by(clustering_id=run.clustering_id).values(active=False)
        )
        paths.append(run.clustering.path)
    if run.map_id not in {other.map_id for other in others}:
        session.execute(delete(Position).filter_by(map_id=run.map_id))
    if run.model and run.model_id not in {other.model_id for other in others}:
        session.execute(delete(Embedding).filter_by(model_id=run.model_id))
        paths.append(run.model.path)

    used = {key for other in others for key in dataset_ids(session, other)}
    updating = select(Job.dataset_id).where(_ACTIVE)
    for key in set(dataset_ids(session, run)) - used - set(session.scalars(updating)):
        paths += filter(None, session.scalars(select(Shard.path).filter_by(dataset_id=key)))
        session.execute(delete(Shard).filter_by(dataset_id=key, path=None))
        drawn = update(Trigger).filter_by(dataset_id=key, no_scan=None)
        session.execute(drawn.values(no_scan="its run was deleted"))
        session.get_one(Dataset, key).fingerprint = f"deleted-{uuid4().hex}"  # never reused
    session.execute(update(Job).filter_by(run_id=run.id).values(key=None))
    run.deleted, run.model_id, run.map_id, run.clustering_id = Now(), None, None, None
    return paths


def _remove(path: Path) -> int:
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    freed = sum(file.stat().st_size for file in files)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    return freed
