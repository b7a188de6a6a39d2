"""What is needed to repeat a run."""

import platform
import shlex
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from glitchscope.catalog.contents import in_run
from glitchscope.catalog.tables import Addition, Job, Run, Source
from glitchscope.parameters.base import RECIPES
from glitchscope.parameters.data import RunParameters

MOST_FILES = 2000
_PACKAGES = ("glitchscope", "torch", "numpy", "scipy", "scikit-learn", "umap-learn", "gwpy")
_LISTS = {
    "triggers": "--triggers",
    "segments": "--segments",
    "flags": "--flag",
    "channels": "--channel",
}


def commands(session: Session, run: Run) -> list[str]:
    """Return the jobs that led to a run as command lines, in an order that repeats it."""
    updates = select(Job).join(Addition, Addition.dataset_id == Job.dataset_id)
    updates = updates.where(Addition.run_id == run.id)
    jobs = [*_learning_jobs(session, run), *session.scalars(updates)]
    # A retraining learns from the updates that had ended when it was asked for.
    jobs.sort(key=lambda job: (job.finished if job.kind == "update" else job.created, job.id))
    return [_command(job.kind, job.parameters) for job in jobs]


def _learning_jobs(session: Session, run: Run) -> Iterator[Job]:
    """Yield the job that made a run, the retrainings that it builds on, and the first run's job."""
    needed = True
    while True:
        made = select(Job).where(Job.run_id == run.id, Job.kind.in_(("run", "demo", "retrain")))
        job = session.scalar(made.filter_by(state="succeeded").order_by(Job.id).limit(1))
        if job and (needed or run.parent_id is None):
            yield job
            needed = job.parameters.get("redo") != "model" or job.parameters["warm_start"]
        if run.parent_id is None:
            return
        run = session.get_one(Run, run.parent_id)


def strain_files(session: Session, run: Run) -> tuple[int, list[Source]]:
    """Return how many there are, and the first of them."""
    own = in_run(Source.dataset_id, run)
    files = select(Source).where(own).order_by(Source.ifo, Source.start).limit(MOST_FILES)
    return session.scalars(select(func.count()).where(own)).one(), list(session.scalars(files))


def versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for package in _PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


def _command(kind: str, values: dict[str, Any]) -> str:
    words = ["glitchscope", "run" if kind == "demo" else kind, *values.get("paths", ())]
    for name, option in _LISTS.items():
        words += [word for value in values.get(name, ()) for word in (option, value)]
    # Retraining fills what is left out from the run before, so it must leave out nothing.
    fields = RunParameters.model_fields
    defaults = {name: field.default for name, field in fields.items()}
    defaults |= RECIPES.get(values.get("recipe", ""), {})
    for name, value in values.items():
        if value is None or isinstance(value, list | dict):
            continue
        usual = name not in fields or (value == defaults[name] and name not in ("recipe", "seed"))
        if kind == "retrain" or not usual or name in values.get("trigger_cuts", ()):
            option = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{option}" if value else f"--no-{option}")
            else:
                words += [f"--{option}", str(value)]
    return shlex.join(words)
