"""Submit the jobs that take in data."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from glitchscope.catalog.state import revise
from glitchscope.catalog.tables import Job
from glitchscope.jobs.lifecycle import LEARNING, resume, submit
from glitchscope.parameters.data import DemoParameters, RunParameters


def submit_run(session: Session, parameters: RunParameters, key: str) -> Job:
    """Add a job for the whole pipeline, or take up an earlier one with the same `key`.

    Call `Broker.publish` once it is committed.
    """
    revise(session)
    if earlier := session.scalar(select(Job).filter_by(key=key)):
        return resume(session, earlier.id) if earlier.state in ("cancelled", "failed") else earlier
    demo = isinstance(parameters, DemoParameters)
    job = Job(kind="demo" if demo else "run", parameters=parameters.model_dump(), key=key)
    return submit(session, job, ["simulate"] * demo + ["plan", "survey", "index", *LEARNING])
