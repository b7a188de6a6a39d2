"""Jobs: submit, follow, cancel and resume them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from glitchscope.api.dependencies import LARGEST_ID, BrokerDep, CatalogDep, Id, SessionDep
from glitchscope.api.identity import UserDep
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Job, JobState, Run
from glitchscope.errors import NotFoundError
from glitchscope.files.folders import Folders
from glitchscope.jobs import lifecycle, questions
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.intake import submit_run, submit_update
from glitchscope.jobs.progress import Stage, stages
from glitchscope.jobs.report import IntakeReport
from glitchscope.jobs.retraining import submit_retrain
from glitchscope.parameters.base import RECIPES
from glitchscope.parameters.data import InputParameters, RunParameters
from glitchscope.parameters.learning import LearningParameters, RetrainParameters

router = APIRouter(tags=["jobs"])

Kind = Annotated[str, StringConstraints(pattern=r"^[a-z]{1,20}$")]


class Retrain(RetrainParameters):
    """Omitted parameters come from the current run or, if `recipe` differs, from that recipe."""

    kind: Literal["retrain"]


class NewRun(RunParameters):
    """Make a new run from the data. Omitted parameters come from the `recipe`."""

    kind: Literal["run"]

    def parameters(self) -> RunParameters:
        return RunParameters.resolve(self.model_dump(exclude_unset=True, exclude={"kind"}))


class Update(InputParameters):
    """Add the data to the current run, with its settings and without retraining."""

    kind: Literal["update"]

    def parameters(self) -> InputParameters:
        return InputParameters.among(self.model_dump())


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
    result: IntakeReport | None = Field(description="Of a job that takes in data.")
    author: str | None
    simulated: bool = Field(description="Its data is simulated, as far as is known yet.")
    created: float = Field(description="Unix time.")
    finished: float | None


class Jobs(BaseModel):
    items: list[JobRecord]


@router.get("/recipes")
def list_recipes() -> dict[str, LearningParameters]:
    """The parameters that each recipe starts from."""
    return {name: LearningParameters.resolve({"recipe": name}) for name in RECIPES}


@router.get("/jobs")
def list_jobs(
    session: SessionDep,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    kind: Annotated[list[Kind] | None, Query(description="Only these kinds of job.")] = None,
    before: Annotated[
        int | None, Query(ge=1, le=LARGEST_ID, description="Only jobs with a lower id.")
    ] = None,
) -> Jobs:
    """List jobs, the newest first."""
    query = select(Job).where(Job.kind != questions.KIND).options(selectinload(Job.tasks))
    query = query.where(Job.kind.in_(kind)) if kind else query
    query = query.where(Job.id < before) if before else query
    jobs = session.scalars(query.order_by(Job.id.desc()).limit(limit)).all()
    return Jobs(items=[job_record(session, job) for job in jobs])


@router.post("/jobs", status_code=202)
def submit_job(
    session: SessionDep,
    catalog: CatalogDep,
    broker: BrokerDep,
    user: UserDep,
    body: Annotated[Retrain | NewRun | Update, Body(discriminator="kind")],
    author: Annotated[
        str | None,
        Query(max_length=100, pattern=r"^[^\x00]*$", description="Used only if no one signs in."),
    ] = None,
) -> JobRecord:
    """Retrain, make a new run from data, or add data to the current run.

    A new run becomes current once it is complete. Paths must be in the server's data folders, or
    be uploads; `/data/preview` takes the same body, and says what would be recognised.
    """
    author, folders = user.author(author), readable_folders(catalog)
    if isinstance(body, NewRun):
        job = submit_run(session, body.parameters(), author=author, folders=folders)
    elif isinstance(body, Update):
        job = submit_update(session, author=author, folders=folders, **dict(body.parameters()))
    else:
        job = submit_retrain(session, body.model_dump(exclude_unset=True, exclude={"kind"}), author)
    return _commit(session, broker, job)


def readable_folders(catalog: Catalog) -> Folders:
    return Folders.configured(catalog.settings.data_folders, catalog.home)


@router.get("/jobs/{job_id}")
def get_job(session: SessionDep, job_id: Id) -> JobRecord:
    return job_record(session, _find(session, job_id))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(session: SessionDep, broker: BrokerDep, job_id: Id) -> JobRecord:
    return _commit(session, broker, lifecycle.cancel(session, _find(session, job_id).id))


@router.post("/jobs/{job_id}/resume", status_code=202)
def resume_job(session: SessionDep, broker: BrokerDep, job_id: Id) -> JobRecord:
    """Carry on with a cancelled or failed job from its last shard or checkpoint."""
    return _commit(session, broker, lifecycle.resume(session, _find(session, job_id).id))


def _find(session: Session, job_id: int) -> Job:
    job = session.get(Job, job_id)
    if job is None or job.kind == questions.KIND:
        raise NotFoundError(f"There is no job {job_id}.")
    return job


def _commit(session: Session, broker: Broker, job: Job) -> JobRecord:
    session.flush()
    record = job_record(session, job)
    session.commit()
    broker.publish()
    return record


def job_record(session: Session, job: Job) -> JobRecord:
    result = None if job.result is None else IntakeReport.model_validate(job.result)
    run = session.get(Run, job.run_id) if job.run_id and job.kind != "update" else None
    simulated = run.dataset.simulated if run else bool(result and result.simulated)
    return JobRecord(
        id=job.id,
        kind=job.kind,
        state=job.state,
        error=job.error,
        parameters=job.parameters,
        stages=stages(job),
        losses=[Loss(**loss) for loss in job.losses],
        run=job.run_id if job.state == "succeeded" else None,
        result=result,
        author=job.author,
        simulated=simulated or job.kind == "demo",
        created=job.created,
        finished=job.finished,
    )
