"""Jobs: submit, follow, cancel and resume them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from glitchscope.api.dependencies import BrokerDep, Id, SessionDep
from glitchscope.api.identity import UserDep
from glitchscope.catalog.tables import Job, JobState
from glitchscope.errors import NotFoundError
from glitchscope.jobs import lifecycle
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.progress import Stage, stages
from glitchscope.jobs.retraining import submit_retrain
from glitchscope.parameters.base import RECIPES
from glitchscope.parameters.learning import LearningParameters, RetrainParameters

router = APIRouter(tags=["jobs"])


class Retrain(RetrainParameters):
    """Omitted parameters come from the current run or, if `recipe` differs, from that recipe."""

    kind: Literal["retrain"]


class Loss(BaseModel):
    """The mean loss of a glitch. `test` is of those held out from training."""

    epoch: int
    train: float
    test: float | None


class JobRecord(BaseModel):
    id: int
    kind: str
    state: JobState
    error: str | None
    parameters: dict[str, Any]
    stages: list[Stage]
    losses: list[Loss]
    run: int | None = Field(description="The run that it made, once it has succeeded.")
    created: float = Field(description="Unix time.")
    finished: float | None


class Jobs(BaseModel):
    items: list[JobRecord]


@router.get("/recipes")
def list_recipes() -> dict[str, LearningParameters]:
    """The parameters that each recipe starts from."""
    return {name: LearningParameters.resolve({"recipe": name}) for name in RECIPES}


@router.get("/jobs")
def list_jobs(session: SessionDep, limit: Annotated[int, Query(ge=1, le=1000)] = 20) -> Jobs:
    """List jobs, the newest first."""
    query = select(Job).options(selectinload(Job.tasks)).order_by(Job.id.desc()).limit(limit)
    return Jobs(items=[_record(job) for job in session.scalars(query)])


@router.post("/jobs", status_code=202)
def submit_job(session: SessionDep, broker: BrokerDep, user: UserDep, body: Retrain) -> JobRecord:
    """Learn the current run's glitches again. The result becomes current once it is complete."""
    given = body.model_dump(exclude_unset=True, exclude={"kind"})
    return _commit(session, broker, submit_retrain(session, given, user.author()))


@router.get("/jobs/{job_id}")
def get_job(session: SessionDep, job_id: Id) -> JobRecord:
    job = session.get(Job, job_id)
    if job is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return _record(job)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(session: SessionDep, broker: BrokerDep, job_id: Id) -> JobRecord:
    return _commit(session, broker, lifecycle.cancel(session, job_id))


@router.post("/jobs/{job_id}/resume", status_code=202)
def resume_job(session: SessionDep, broker: BrokerDep, job_id: Id) -> JobRecord:
    """Carry on with a cancelled or failed job from its last shard or checkpoint."""
    return _commit(session, broker, lifecycle.resume(session, job_id))


def _commit(session: Session, broker: Broker, job: Job) -> JobRecord:
    session.flush()
    record = _record(job)
    session.commit()
    broker.publish()
    return record


def _record(job: Job) -> JobRecord:
    return JobRecord(
        id=job.id,
        kind=job.kind,
        state=job.state,
        error=job.error,
        parameters=job.parameters,
        stages=stages(job),
        losses=[Loss(**loss) for loss in job.losses],
        run=job.run_id if job.state == "succeeded" else None,
        created=job.created,
        finished=job.finished,
    )
