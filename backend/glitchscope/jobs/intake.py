"""Submit the jobs that take in data. Call `Broker.publish` once they are committed."""

import hashlib
import os
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.state import find_run, revise
from glitchscope.catalog.tables import Job, Json, Run
from glitchscope.errors import ConflictError
from glitchscope.files.folders import Folders
from glitchscope.jobs.lifecycle import ACTIVE, LEARNING, resume, submit
from glitchscope.parameters.data import DemoParameters, InputParameters, RunParameters

INTAKE = ("plan", "survey", "index")
STOPPED = ("cancelled", "failed")
QUICK_BYTES = 128 * 2**20  # 16 minutes of strain at 16384 Hz
QUICK_FILES = 256


def submit_run(
    session: Session,
    parameters: RunParameters,
    key: str | None = None,
    author: str | None = None,
    folders: Folders | None = None,
) -> Job:
    """Add a job for the whole pipeline, or take up an earlier one with the same `key`.

    Without a key, `plan` finds out whether the data has been through these settings before.
    With `folders`, the job reads no file outside them.
    """
    revise(session)
    values = job_values(parameters, folders)
    if earlier := job_with_key(session, key) if key else _same_job(session, values):
        return _take_up(session, earlier)
    demo = isinstance(parameters, DemoParameters)
    job = Job(kind="demo" if demo else "run", parameters=values, key=key, author=author)
    first = ["simulate"] * demo + ["download"] * bool(parameters.gwosc)
    return submit(session, job, [*first, *INTAKE, *LEARNING])


def submit_update(
    session: Session,
    paths: Sequence[str],
    author: str | None = None,
    folders: Folders | None = None,
    key: str | None = None,
    **more: Any,
) -> Job:
    """Add a job that takes new strain or triggers through the current run.

    An unfinished update of that run with the same `key` is taken up instead. `more` has any other
    fields of `InputParameters`.
    """
    parameters = InputParameters(paths=list(paths), **more)
    revise(session)
    run, values = run_to_update(session), job_values(parameters, folders)
    if not _has_files(values):  # open data does not change, so the request is its own key
        key = hashlib.sha256(repr(values).encode()).hexdigest()
    key = key and f"update-{run.id}-{key}"
    if key and (earlier := job_with_key(session, key)) and earlier.state != "succeeded":
        return _take_up(session, earlier)
    job = Job(kind="update", parameters=values, key=key, author=author, quick=_is_small(parameters))
    return submit(session, job, [*["download"] * bool(parameters.gwosc), *INTAKE, "place"])


def run_to_update(session: Session) -> Run:
    run = find_run(session, None)
    if run.dataset.kind == "images":
        raise ConflictError(
            "The current run is of Gravity Spy images, so it cannot take strain or triggers. "
            "Make a run of strain with `glitchscope run PATH`."
        )
    return run


def job_values(parameters: InputParameters, folders: Folders | None) -> Json:
    """Return a job's parameters, with the folders that it must keep `within`."""
    values = parameters.model_dump()
    if folders and folders.roots is not None:
        for path in (*parameters.paths, *parameters.triggers, *parameters.segments):
            folders.check(path)
        values["within"] = list(map(str, folders.roots))
    return values


def job_with_key(session: Session, key: str, *conditions: Any) -> Job | None:
    """Return the latest job for the same data and settings, unless its run was deleted."""
    query = select(Job).outerjoin(Run, Run.id == Job.run_id).where(Run.deleted.is_(None))
    return session.scalar(query.where(Job.key == key, *conditions).order_by(Job.id.desc()).limit(1))


def end_early(session: Session, job: Job, last: str) -> None:
    """Take away the stages after the `last`."""
    step = next(task.step for task in job.tasks if task.stage == last)
    for task in job.tasks:
        if task.step > step:
            session.delete(task)
    session.flush()
    session.expire(job, ["tasks"])


def _take_up(session: Session, job: Job) -> Job:
    return resume(session, job.id) if job.state in STOPPED else job


def _has_files(values: Json) -> bool:
    return bool(values["paths"] or values["triggers"] or values["segments"])


def _same_job(session: Session, values: Json) -> Job | None:
    """Find the same request under way. One that stopped counts if it has no file to change."""
    states = ACTIVE if _has_files(values) else (*ACTIVE, *STOPPED)
    jobs = select(Job).where(Job.kind == "run", Job.state.in_(states)).order_by(Job.id.desc())
    return next((job for job in session.scalars(jobs) if job.parameters == values), None)


def _is_small(parameters: InputParameters) -> bool:
    """Guess from the size of the files. `plan` corrects this once it has seen what is in them."""
    paths = [*parameters.paths, *parameters.triggers]
    if parameters.gwosc or len(paths) > QUICK_FILES:
        return False
    try:
        return sum(os.stat(path).st_size for path in paths) <= QUICK_BYTES  # noqa: PTH116
    except OSError:
        return True  # `plan` names the file
