"""Claim a task, run it in a fresh process, and keep its lease while that lives."""

import logging
import time
from contextlib import closing, suppress
from threading import Event

from sqlalchemy.exc import DBAPIError

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Task
from glitchscope.jobs.leases import Attempt, SupersededError, claim, lapse, requeue
from glitchscope_worker.runtime.launcher import Child, Launcher

CHECK_SECONDS = 0.5

log = logging.getLogger(__name__)


def supervise(
    catalog: Catalog, launcher: Launcher, task_id: int, niceness: int, stopping: Event
) -> None:
    """Do a task, unless another worker has it. Once `stopping` is set, give it back."""
    seconds = catalog.settings.lease_seconds
    with catalog.session.begin() as session:
        attempt = claim(session, task_id, seconds)
        if attempt is None:
            return
        stage = session.get_one(Task, task_id).stage
    name, began = f"Job {attempt.job_id}, task {task_id} ({stage})", time.monotonic()
    log.info("%s: started", name)
    arguments = (attempt.job_id, task_id, attempt.number, niceness)
    module = f"glitchscope_worker.stages.{stage}"
    with closing(launcher.start("perform", *arguments, needs=module)) as child:
        _watch(catalog, attempt, child, stopping)
    # A child that ended its task, for better or worse, leaves no attempt to hold.
    with suppress(SupersededError), catalog.session.begin() as session:
        job, task = attempt.hold(session, seconds)
        if stopping.is_set():
            requeue(task)
        elif child.status == -9:
            lapse(job, task, "its process was killed, perhaps for want of memory")
        else:
            lapse(job, task, f"its process ended with status {child.status}")
    with catalog.session() as session:
        ended = session.get(Task, task_id)
    state = ended.state if ended else "answered"
    log.info("%s: %s after %.2f s", name, state, time.monotonic() - began)


def _watch(catalog: Catalog, attempt: Attempt, child: Child, stopping: Event) -> None:
    while not stopping.is_set() and not child.wait(CHECK_SECONDS):
        try:
            with catalog.session.begin() as session:
                attempt.hold(session, catalog.settings.lease_seconds)
        except SupersededError:
            child.wait(CHECK_SECONDS)  # it may have just ended its task, and be tidying up
            return
        except DBAPIError as error:
            log.warning("Cannot renew the lease of task %s: %s", attempt.task_id, error.orig)
