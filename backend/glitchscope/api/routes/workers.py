"""The workers, and the queue of jobs that wait for them."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import func, select

from glitchscope.api.dependencies import SessionDep
from glitchscope.catalog.tables import Job, Task
from glitchscope.jobs import questions
from glitchscope.jobs.lifecycle import ACTIVE, STAGES
from glitchscope.jobs.workers import Queue, live_workers, queue_for, why_stuck

router = APIRouter(tags=["jobs"])


class Work(BaseModel):
    job: int
    title: str = Field(description="Of the stage.")


class WorkerRecord(BaseModel):
    name: str = Field(description="Its host and process id.")
    device: str | None = Field(
        description="Like `cpu (8 threads)` or `cuda:0 (NVIDIA A100)`. Empty while it starts."
    )
    queues: list[str]
    only_job: int | None = Field(description="Set if it belongs to a command such as `run`.")
    version: str
    running: list[Work] = Field(description="Empty if it is idle.")
    seen: float = Field(description="Unix time.")


class QueuedStage(Work):
    kind: str = Field(description="Of the job.")
    queue: Queue
    queued: int = Field(description="How many of the stage's tasks wait for a worker.")
    running: int
    stuck: str | None = Field(description="If no worker can take it, a sentence on what to do.")


class Workers(BaseModel):
    items: list[WorkerRecord]
    queue: list[QueuedStage] = Field(description="The stage of each unfinished job, oldest first.")


@router.get("/workers")
def list_workers(session: SessionDep) -> Workers:
    """List the workers heard from in the last 15 s, and what there is for them to do."""
    workers = live_workers(session)
    active = select(Task).join(Job).where(Task.state.in_(ACTIVE), Job.kind != questions.KIND)
    running = {
        task.id: Work(job=task.job_id, title=STAGES[task.stage])
        for task in session.scalars(active.where(Task.state == "running"))
    }
    stage = (Job.id, Job.kind, Job.quick, Task.stage)
    waiting, working = (func.count().filter(Task.state == state) for state in ("queued", "running"))
    query = active.with_only_columns(*stage, waiting, working).group_by(*stage).order_by(Job.id)
    queue = []
    for job_id, kind, quick, name, queued, begun in session.execute(query):
        where = queue_for(name, quick, workers)
        queue.append(
            QueuedStage(
                job=job_id,
                kind=kind,
                title=STAGES[name],
                queue=where,
                queued=queued,
                running=begun,
                stuck=why_stuck(job_id, where, workers),
            )
        )
    items = [
        WorkerRecord(
            name=worker.name,
            device=worker.device,
            queues=worker.queues,
            only_job=worker.only_job,
            version=worker.version,
            running=[running[task] for task in worker.tasks if task in running],
            seen=worker.seen,
        )
        for worker in workers
    ]
    return Workers(items=items, queue=queue)
