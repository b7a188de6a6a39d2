"""Put a question to a worker, and wait for its answer: the API has neither torch nor readers."""

import secrets
import time
from contextlib import suppress

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Job, Json, Task
from glitchscope.errors import NotFoundError, UnavailableError, UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.lifecycle import ACTIVE, lock_job, submit

KIND = "question"
POLL_SECONDS = 0.02
ORPHAN_SECONDS = 3600  # far longer than anyone waits


def ask(broker: Broker, stage: str, parameters: Json, seconds: float = 30) -> Json:
    """Run one stage as a quick job, and return the `result` that it sets. No row is left."""
    catalog = broker.catalog
    with catalog.session.begin() as session:
        job = submit(session, Job(kind=KIND, parameters=parameters, quick=True), [stage])
        # SQLite reuses a deleted row's id, and a late attempt at this must not pass for the next.
        job.tasks[0].attempt = 2**29 + secrets.randbelow(2**29)
    try:
        broker.publish()
        deadline = time.monotonic() + seconds
        while job.state in ACTIVE and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            with catalog.session() as session:
                job = session.get_one(Job, job.id)
    finally:
        with catalog.session.begin() as session:
            _forget(session, job.id)
    if job.error:
        raise UserError(job.error)
    if job.result is None:
        raise UnavailableError(f"No worker answered within {seconds:g} s. Is one running?")
    return job.result


def forget_orphans(session: Session, older_than: float = ORPHAN_SECONDS) -> None:
    """Delete the questions of askers who died waiting."""
    old = select(Job.id).where(Job.kind == KIND, Job.created < Now() - older_than)
    for job_id in session.scalars(old.order_by(Job.id)).all():
        _forget(session, job_id)


def _forget(session: Session, job_id: int) -> None:
    with suppress(NotFoundError):
        lock_job(session, job_id)
        session.execute(delete(Task).where(Task.job_id == job_id))
        session.execute(delete(Job).where(Job.id == job_id))
