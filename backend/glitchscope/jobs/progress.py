"""A job's progress, stage by stage."""

from dataclasses import dataclass
from itertools import groupby

from glitchscope.catalog.tables import Job, TaskState
from glitchscope.jobs.lifecycle import STAGES

_TELLING_STATES: tuple[TaskState, ...] = (
    "failed",
    "running",
    "cancelled",
    "queued",
    "waiting",
    "succeeded",
)


@dataclass(frozen=True)
class Stage:
    """A stage of a job; `done` of `total` is its progress."""

    name: str
    title: str
    state: TaskState
    done: int
    total: int


def stages(job: Job) -> list[Stage]:
    found = []
    for name, group in groupby(job.tasks, key=lambda task: task.stage):
        tasks = list(group)
        states = {task.state for task in tasks}
        state = min(states, key=_TELLING_STATES.index)
        done, total = sum(task.done for task in tasks), sum(task.total for task in tasks)
        found.append(Stage(name, STAGES[name], state, done, total))
    return found
