"""Tell the files that rows name from those that dead attempts left behind."""

import re
import shutil
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Clustering, Model, Shard, Task

# Each folder of the home that attempts write in, and the column that publishes its files.
AREAS = {
    "scans": Shard.path,
    "models": Model.path,
    "clusterings": Clustering.path,
    "checkpoints": Task.checkpoint,
    "scratch": None,
}


def attempt_folder(task_id: int, number: int) -> str:
    return f"task-{task_id}.{number}"


def published(session: Session, area: str) -> set[str]:
    """Return the files and folders of an area that rows name, relative to the home."""
    column = AREAS[area]
    return set() if column is None else set(filter(None, session.scalars(select(column))))


def remove_leftovers(catalog: Catalog) -> None:
    """Delete what attempts that can no longer write had not published."""
    troubled = (Task.attempt > 1) | Task.state.not_in(("running", "succeeded"))
    with catalog.session() as session:
        # Tasks first: what an attempt that is dead by now has published cannot grow.
        tasks = {task.id: task for task in session.scalars(select(Task).where(troubled))}
        for area in AREAS:
            dead = [f for f in (catalog.home / area).glob("task-*") if _is_dead(f.name, tasks)]
            kept = {catalog.home / path for path in published(session, area)} if dead else set()
            for folder in dead:
                _remove(folder, kept)


def _is_dead(name: str, tasks: dict[int, Task]) -> bool:
    found = re.fullmatch(r"task-(\d+)\.(\d+)", name)
    task = tasks.get(int(found[1])) if found else None
    if not (found and task):
        return False
    return int(found[2]) < task.attempt + (task.state not in ("running", "succeeded"))


def _remove(folder: Path, kept: set[Path]) -> None:
    parts = set(folder.glob("*"))
    if folder not in kept:
        for path in parts - kept if parts & kept else [folder]:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
