"""Put a question to a worker, and wait for its answer: the API has neither torch nor readers."""

import time

from sqlalchemy import delete

from glitchscope.catalog.tables import Job, Json, Task
from glitchscope.errors import UnavailableError, UserError
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.lifecycle import ACTIVE, lock_job, submit

KIND = "question"
POLL_SECONDS = 0.02


def ask(broker: Broker, stage: str, parameters: Json, seconds: float = 30) -> Json:
    """Run one stage as a quick job, and return the `result` that it sets. No row is left."""
    catalog = broker.catalog
    with catalog.session.begin() as session:
        job = submit(session, Job(kind=KIND, parameters=parameters, quick=True), [stage])
    broker.publish()
    deadline = time.monotonic() + seconds
    while job.state in ACTIVE and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        with catalog.session() as session:
            job = session.get_one(Job, job.id)
    with catalog.session.begin() as session:
        lock_job(session, job.id)
        session.execute(delete(Task).where(Task.job_id == job.id))
        session.execute(delete(Job).where(Job.id == job.id))
    if job.error:
        raise UserError(job.error)
    if job.result is None:
        raise UnavailableError(f"No worker answered within {seconds:g} s. Is one running?")
    return job.result
