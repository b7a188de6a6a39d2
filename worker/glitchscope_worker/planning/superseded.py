"""Clear away a stopped update whose data is given again, or its time would stay pending."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from glitchscope.catalog.tables import Dataset, Job, Segment, Shard, Source, Task, Trigger
from glitchscope.jobs.intake import STOPPED
from glitchscope.jobs.lifecycle import lock_job
from glitchscope_worker.planning.prepare import Prepared


def discard_superseded(session: Session, prepared: Prepared) -> None:
    """Undo each stopped update that had the same parameters, or any of the same strain files."""
    paths = {file.path for file in prepared.inputs.strain}
    stopped = select(Job.id).where(
        Job.id.in_(select(Task.job_id).where(Task.state.in_(STOPPED))), Job.dataset_id.is_not(None)
    )
    for job_id in session.scalars(stopped).all():
        session.flush()
        job = lock_job(session, job_id)  # someone may be resuming it
        theirs = session.scalars(select(Source.path).filter_by(dataset_id=job.dataset_id)).all()
        same = job.parameters == prepared.values or not paths.isdisjoint(theirs)
        if same and job.state in STOPPED:
            _rewind(session, job)


def _rewind(session: Session, job: Job) -> None:
    """If it is resumed after all, it plans afresh. `remove_leftovers` deletes its files."""
    for table in (Trigger, Segment, Source, Shard):
        session.execute(delete(table).filter_by(dataset_id=job.dataset_id))
    session.execute(delete(Dataset).filter_by(id=job.dataset_id))
    job.dataset_id = job.key = job.result = None
    for task in job.tasks:
        task.state, task.done = "waiting", 0
