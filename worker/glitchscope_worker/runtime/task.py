"""The process in which one attempt at a task runs: `python -m ... JOB TASK ATTEMPT`."""

import importlib
import logging
import os
import sys
from contextlib import suppress

from glitchscope.catalog.database import Catalog
from glitchscope.errors import UserError
from glitchscope.jobs.leases import Attempt, SupersededError, fail
from glitchscope.jobs.lifecycle import STAGES
from glitchscope.processes import when_orphaned
from glitchscope.settings import Settings
from glitchscope_worker.stages.context import Context

log = logging.getLogger(__name__)


def main() -> None:
    when_orphaned(lambda: os._exit(1))
    context = Context(Catalog(Settings()), Attempt(*map(int, sys.argv[1:])))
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


if __name__ == "__main__":
    main()
    sys.stderr.flush()
    os._exit(0)  # everything is committed, and unloading torch would take most of a second
