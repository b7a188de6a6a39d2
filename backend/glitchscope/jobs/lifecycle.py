"""Submit, cancel and resume jobs, and move them from one stage to the next."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.state import find_run, revise
from glitchscope.catalog.tables import Job, JobState, Json, Run, Task
from glitchscope.errors import ConflictError, NotFoundError, UserError
from glitchscope.parameters import (
    DemoParameters,
    LearningParameters,
    MapParameters,
    ModelParameters,
    RetrainParameters,
    RunParameters,
)

STAGES = {
    "simulate": "Simulate strain",
    "plan": "Read the files",
    "survey": "Find and draw glitches",
    "index": "Catalog the glitches",
    "train": "Train the VAE",
    "map": "Lay out the map",
    "cluster": "Find clusters",
}
ACTIVE = ("queued", "running")


def new_task(stage: str, total: int = 1) -> Task:
    return Task(stage=stage, step=list(STAGES).index(stage), total=total)


def submit_run(session: Session, parameters: RunParameters, key: str) -> Job:
    """Add a job for the whole pipeline, or take up an earlier one with the same `key`.

    Call `Broker.publish` once it is committed.
    """
    revise(session)
    if earlier := session.scalar(select(Job).filter_by(key=key)):
        return resume(session, earlier.id) if earlier.state in ("cancelled", "failed") else earlier
    demo = isinstance(parameters, DemoParameters)
    job = Job(kind="demo" if demo else "run", parameters=parameters.model_dump(), key=key)
    return _submit(session, job, "simulate" if demo else "plan")


def submit_retrain(session: Session, given: Json) -> Job:
    """Add a job that learns the current run's glitches again, with `given` parameters changed."""
    earlier = find_run(session, None)
    if earlier.model_id is None:
        raise ConflictError(f"The current run cannot be retrained. {earlier.note}")
    parameters = RetrainParameters.resolve(given, earlier.parameters)
    parameters.check_fits(earlier.dataset.size or 0)
    values = parameters.model_dump()
    run = Run(dataset_id=earlier.dataset_id, parameters=LearningParameters.pick(values))
    kept = []
    if parameters.redo != "model":
        run.model_id = earlier.model_id
        kept += list(ModelParameters.model_fields)
    if parameters.redo == "clusters":
        run.map_id = earlier.map_id
        kept += list(MapParameters.model_fields)
    for name in kept:
        if values[name] != earlier.parameters[name]:
            raise UserError(f"Redoing only the {parameters.redo} cannot change {name}.")
    session.add(run)
    session.flush()
    first = {"model": "train", "map": "map", "clusters": "cluster"}[parameters.redo]
    return _submit(session, Job(kind="retrain", parameters=values, run_id=run.id), first)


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


def _submit(session: Session, job: Job, first_stage: str) -> Job:
    stages = list(STAGES)
    job.tasks = [new_task(stage) for stage in stages[stages.index(first_stage) :]]
    session.add(job)
    session.flush()
    advance(job)
    return job
