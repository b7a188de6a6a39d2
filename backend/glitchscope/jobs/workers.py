"""Which workers there are, and which queue a task belongs in."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, get_args

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.service_tables import Worker

Queue = Literal["cpu", "gpu", "quick"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
BEAT_SECONDS = 4
SILENT_SECONDS = 15  # after which a worker counts as gone


def live_workers(session: Session) -> Sequence[Worker]:
    heard = Worker.seen > Now() - SILENT_SECONDS
    return session.scalars(select(Worker).where(heard).order_by(Worker.name)).all()


def queue_for(stage: str, quick: bool, workers: Sequence[Worker]) -> Queue:
    """Training waits for a worker of the `gpu` queue, unless there is none."""
    if quick:
        return "quick"
    gpu = any("gpu" in worker.queues and worker.only_job is None for worker in workers)
    return "gpu" if stage == "train" and gpu else "cpu"


def share_out(session: Session, shards: Sequence[int], most: int) -> list[list[int]]:
    """Split shards into tasks of at most `most`, such that every worker gets an equal part."""
    count = sum("cpu" in w.queues and w.only_job is None for w in live_workers(session)) or 1
    tasks = min(len(shards), count * math.ceil(len(shards) / (count * most)))
    edges = [len(shards) * i // tasks for i in range(tasks + 1)] if shards else []
    return [list(shards[first:last]) for first, last in pairwise(edges)]


def why_stuck(job_id: int, queue: Queue, workers: Sequence[Worker]) -> str | None:
    """Say what to do if no worker can take a job's tasks."""
    if any(queue in worker.queues and worker.only_job in (None, job_id) for worker in workers):
        return None
    why = f"none takes the {queue} queue" if workers else "none is running"
    return f"No worker can take this job, because {why}. Start one with `glitchscope worker`."


def beat(session: Session, worker: Worker) -> None:
    """Record that a worker is alive, and forget those that are not."""
    session.execute(delete(Worker).where(Worker.seen < Now() - 10 * SILENT_SECONDS))
    session.merge(worker).seen = Now()


def leave(session: Session, name: str) -> None:
    session.execute(delete(Worker).where(Worker.name == name))
