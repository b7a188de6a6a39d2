"""Submit, cancel and resume jobs, and move them from one stage to the next."""

from collections.abc import Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Job, JobState, Run, Task
from glitchscope.errors import ConflictError, NotFoundError

STAGES = {
    "simulate": "Simulate strain",
    "download": "Download open data",
    "plan": "Read the files",
    "survey": "Find and draw glitches",
    "index": "Catalog the glitches",
    "train": "Train the VAE",
    "map": "Lay out the map",
    "cluster": "Find clusters",
    "place": "Place new glitches",
    "recluster": "Cluster the selection",
    "preview": "Look at the files",
    "draw": "Draw the scans",
}
LEARNING = ("train", "map", "cluster")
ACTIVE = ("queued", "running")


def new_task(stage: str, total: int = 1) -> Task:
    return Task(stage=stage, step=list(STAGES).index(stage), total=total)


def submit(session: Session, job: Job, stages: Sequence[str]) -> Job:
    """Add a job with a task for each stage. Call `Broker.publish` once it is committed."""
    job.tasks = [new_task(stage) for stage in stages]
    session.add(job)
    session.flush()
    advance(job)
    return job


def cancel(session: Session, job_id: int) -> Job:
    job = lock_job(session, job_id)
    if job.state in ACTIVE:
        stop(job, "cancelled")
    elif job.state != "cancelled":
        raise ConflictError(f"Job {job_id} has already {job.state}.")
    return job


def resume(session: Session, job_id: int) -> Job:
    """Carry on with a cancelled or failed job from its last shard or checkpoint."""
    job = lock_job(session, job_id)
    if job.state not in ("cancelled", "failed"):
        raise ConflictError(f"Only a cancelled or failed job can resume; this one is {job.state}.")
    if job.run_id and session.get_one(Run, job.run_id).deleted:
        raise ConflictError(f"The run of job {job_id} has been deleted.")
    job.state, job.error, job.finished = "queued", None, None
    for task in job.tasks:
        if task.state in ("cancelled", "failed"):
            task.state, task.lapses = "waiting", 0
    advance(job)
    return job


def lock_job(session: Session, job_id: int) -> Job:
    """Return a job that no one else can change, nor its tasks, until the transaction ends."""
    session.execute(update(Job).where(Job.id == job_id).values(kind=Job.kind))
    session.expire_all()
    job = session.get(Job, job_id)
    if job is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return job


def advance(job: Job) -> None:
    """Queue a job's next stage if the one before is done, or end the job if all are."""
    left = [task for task in job.tasks if task.state != "succeeded"]
    if not left:
        stop(job, "succeeded")
    step = min((task.step for task in left), default=None)
    for task in left:
        if task.step == step and task.state == "waiting":
            task.state, task.published = "queued", None


def stop(job: Job, state: JobState, error: str | None = None) -> None:
    """End a job. A running task can then write nothing, and its worker stops it."""
    job.state, job.error, job.finished = state, error, Now()
    for task in job.tasks:
        if task.state in ACTIVE:
            task.state = "cancelled"
