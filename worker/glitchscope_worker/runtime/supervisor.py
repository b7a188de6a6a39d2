"""Claim a task, run it in a fresh process, and keep its lease while that lives."""

import logging
import signal
import time
from contextlib import closing, suppress
from threading import Event

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Job, Task
from glitchscope.jobs.leases import Attempt, SupersededError, claim, fail, lapse, requeue
from glitchscope.jobs.leftovers import remove_leftovers
from glitchscope.storage import full_disk, has_no_room, spend_reserve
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
    # A write to a memory-mapped file on a full disk kills the process, with SIGBUS.
    if full := bool(child.status) and has_no_room(catalog.home):
        spend_reserve(catalog.home)
    # A child that ended its task, for better or worse, leaves no attempt to hold.
    with suppress(SupersededError), catalog.session.begin() as session:
        job, task = attempt.hold(session, seconds)
        if stopping.is_set():
            requeue(task)
        elif full:
            fail(job, task, full_disk(catalog.home))
        else:
            log.warning("%s: %s", name, _cause(child))
            lapse(job, task, _cause(child))
    with catalog.session() as session:
        ended = session.get(Task, task_id)
        error = session.scalar(select(Job.error).filter_by(id=attempt.job_id))
    state = ended.state if ended else "answered"
    log.info("%s: %s after %.2f s. %s", name, state, time.monotonic() - began, error or "")
    if ended and ended.state != "succeeded":
        remove_leftovers(catalog)


def _cause(child: Child) -> str:
    if child.status == -signal.SIGKILL:
        return "its process was killed, perhaps for want of memory"
    return child.result or f"its process ended with status {child.status}"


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
