"""What runs in a task's own process."""

import importlib
import logging
import os
from contextlib import suppress

import torch
from sqlalchemy.exc import NoResultFound

from glitchscope.catalog.database import Catalog
from glitchscope.errors import UserError
from glitchscope.jobs.leases import Attempt, SupersededError, fail
from glitchscope.jobs.lifecycle import STAGES
from glitchscope.settings import Settings
from glitchscope_worker.stages.context import Context
from glitchscope_worker.stages.hardware import choose_device

log = logging.getLogger(__name__)


def perform(job_id: int, task_id: int, number: int, niceness: int) -> None:
    """Make one attempt at a task."""
    os.nice(niceness)
    try:
        context = Context(Catalog(Settings()), Attempt(job_id, task_id, number))
    except NoResultFound:  # a question that is no longer being asked
        return
    with suppress(SupersededError):
        try:
            importlib.import_module(f"glitchscope_worker.stages.{context.task.stage}").run(context)
        except SupersededError:
            raise
        except Exception as error:
            message = str(error)
            if not isinstance(error, UserError):
                log.exception("Task %s failed", context.task.id)
                cause = next(iter(message.splitlines()), "")
                message = (
                    f"“{STAGES[context.task.stage]}” failed with {type(error).__name__}: {cause}"
                )
            with context.write() as (_, job, task):
                fail(job, task, message)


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
