"""A worker's hold on a task. The row is the truth: a message only says to try for it."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Job, Task
from glitchscope.errors import NotFoundError
from glitchscope.jobs.lifecycle import STAGES, lock_job, stop

MOST_LAPSES = 3
FROZEN_LEASES = 6  # a stage may compute for this long between two statements of a transaction


class SupersededError(Exception):
    """The task was cancelled or given to another attempt."""


@dataclass(frozen=True)
class Attempt:
    """One try at a task. Only the latest may write."""

    job_id: int
    task_id: int
    number: int

    def hold(self, session: Session, seconds: float) -> tuple[Job, Task]:
        """Lock the job and renew the lease, or raise `SupersededError`."""
        try:
            job = _lock(session, self.job_id, seconds)
        except NotFoundError:  # a question that is no longer being asked
            raise SupersededError from None
        task = session.get(Task, self.task_id)
        if task is None or task.attempt != self.number or task.state != "running":
            raise SupersededError
        task.lease = Now() + seconds
        return job, task


def claim(session: Session, task_id: int, seconds: float) -> Attempt | None:
    """Take a queued task. Of any number of workers that try, one gets it."""
    job_id = session.scalar(select(Task.job_id).filter_by(id=task_id, state="queued"))
    if job_id is None:
        return None
    try:
        job = _lock(session, job_id, seconds)
    except NotFoundError:
        return None
    number = session.scalar(
        update(Task)
        .where(Task.id == task_id, Task.job_id == job_id, Task.state == "queued")
        .values(state="running", attempt=Task.attempt + 1, lease=Now() + seconds)
        .returning(Task.attempt)
    )
    if number is None:
        return None
    job.state = "running"
    return Attempt(job_id, task_id, number)


def requeue(task: Task) -> None:
    task.state, task.published = "queued", None


def fail(job: Job, task: Task, error: str) -> None:
    task.state = "failed"
    # A file's name can hold what no database stores.
    error = error.encode(errors="backslashreplace").decode().replace("\0", r"\0")
    stop(job, "failed", error)


def lapse(job: Job, task: Task, cause: str) -> None:
    """Give a task that died another attempt, unless it keeps dying."""
    task.lapses += 1
    if task.lapses < MOST_LAPSES:
        requeue(task)
    else:
        fail(job, task, f"“{STAGES[task.stage]}” stopped {task.lapses} times. Last, {cause}.")


def requeue_expired(session: Session, seconds: float) -> None:
    expired = select(Task).where(Task.state == "running", Task.lease < Now())
    for job_id in sorted({task.job_id for task in session.scalars(expired)}):
        with suppress(NotFoundError):
            job = _lock(session, job_id, seconds)
            for task in session.scalars(expired.where(Task.job_id == job_id)).all():
                if task.state == "running":  # the lapse before may have ended the job
                    lapse(job, task, "its worker stopped answering")


def _lock(session: Session, job_id: int, seconds: float) -> Job:
    """Lock a job, such that PostgreSQL takes the lock back from a process that freezes."""
    if session.get_bind().dialect.name == "postgresql":
        limit = f"{FROZEN_LEASES * max(seconds, 1):.0f}s"
        session.execute(select(func.set_config("idle_in_transaction_session_timeout", limit, True)))
    return lock_job(session, job_id)
