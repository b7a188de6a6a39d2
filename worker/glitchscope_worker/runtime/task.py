"""What runs in a task's own process."""

import importlib
import logging
import os
from contextlib import suppress

import torch
from sqlalchemy.exc import DBAPIError, NoResultFound, OperationalError

from glitchscope.catalog.database import Catalog
from glitchscope.errors import UserError
from glitchscope.jobs.leases import Attempt, SupersededError, fail
from glitchscope.jobs.lifecycle import STAGES
from glitchscope.settings import Settings
from glitchscope.storage import full_disk, has_no_room, is_full, spend_reserve
from glitchscope_worker.runtime.room import check_room
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device

log = logging.getLogger(__name__)


def perform(job_id: int, task_id: int, number: int, niceness: int) -> str | None:
    """Make one attempt at a task. If it is worth making another, return why it stopped."""
    os.nice(niceness)
    try:
        # A question that is no longer being asked has no rows.
        with suppress(SupersededError, NoResultFound):
            _run(Context(Catalog(Settings()), Attempt(job_id, task_id, number)))
    except DBAPIError as error:
        return f"the database did not answer: {_first_line(error.orig)}"
    return None


def _run(context: Context) -> None:
    try:
        check_room(context)
        importlib.import_module(f"glitchscope_worker.stages.{context.task.stage}").run(context)
    except SupersededError:
        raise
    except Exception as error:
        # Not every library keeps the cause of a failed write.
        if is_full(error) or has_no_room(context.home):
            spend_reserve(context.home)
            message = full_disk(context.home)
        elif isinstance(error, UserError):
            message = str(error)
        elif isinstance(error, OperationalError) or getattr(error, "connection_invalidated", False):
            raise
        else:
            log.exception("Task %s failed", context.task.id)
            title = STAGES[context.task.stage]
            message = f"“{title}” failed with {type(error).__name__}: {_first_line(error)}"
        with context.write() as (_, job, task):
            fail(job, task, message)


def _first_line(error: object) -> str:
    return next(iter(str(error).splitlines()), "")


def describe_device() -> dict[str, str]:
    """Return the `device` that tasks will compute on, or the `error` that they would meet."""
    try:
        device = choose_device(Settings())
    except UserError as error:
        return {"error": str(error)}
    if device.type == "cuda":
        return {"device": f"cuda:{device.index or 0} ({torch.cuda.get_device_name(device)})"}
    threads = torch.get_num_threads()
    return {"device": f"cpu ({threads} thread{'s' * (threads > 1)})"}
