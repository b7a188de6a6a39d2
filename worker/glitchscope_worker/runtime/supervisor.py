"""Claim a task, run it in a fresh process, and keep its lease while that lives."""

import logging
import subprocess
from contextlib import suppress
from threading import Event

from sqlalchemy.exc import OperationalError

from glitchscope.jobs.broker import Broker
from glitchscope.jobs.leases import Attempt, SupersededError, claim, lapse, requeue
from glitchscope.processes import spawn

CHECK_SECONDS = 0.5

log = logging.getLogger(__name__)


def supervise(broker: Broker, task_id: int, stopping: Event) -> None:
    """Do a task, unless another worker has it. Once `stopping` is set, give it back."""
    catalog = broker.catalog
    seconds = catalog.settings.lease_seconds
    with catalog.session.begin() as session:
        attempt = claim(session, task_id, seconds, broker.only_job)
    if attempt is None:
        return
    log.info("Job %s: task %s, attempt %s", attempt.job_id, task_id, attempt.number)
    arguments = (attempt.job_id, task_id, attempt.number)
    with spawn(catalog.settings, "glitchscope_worker.runtime.task", *arguments) as child:
        try:
            _watch(broker, attempt, child, stopping)
        finally:
            child.kill()
    # A child that ended its task, for better or worse, leaves no attempt to hold.
    with suppress(SupersededError), catalog.session.begin() as session:
        job, task = attempt.hold(session, seconds)
        if stopping.is_set():
            requeue(task)
        elif child.returncode == -9:
            lapse(job, task, "its process was killed, perhaps for want of memory")
        else:
            lapse(job, task, f"its process ended with status {child.returncode}")
    broker.publish()


def _watch(
    broker: Broker, attempt: Attempt, child: "subprocess.Popen[bytes]", stopping: Event
) -> None:
    catalog = broker.catalog
    while not stopping.is_set():
        with suppress(subprocess.TimeoutExpired):
            child.wait(CHECK_SECONDS)
            return
        try:
            with catalog.session.begin() as session:
                attempt.hold(session, catalog.settings.lease_seconds)
        except SupersededError:
            return
        except OperationalError as error:
            log.warning("Cannot renew the lease of task %s: %s", attempt.task_id, error.orig)
