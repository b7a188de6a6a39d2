"""The Celery worker. Run as a module, it is the embedded one, which stops with its parent."""

import logging
import os
import signal
import sqlite3
import sys
from threading import Event, Thread

from celery import signals
from sqlalchemy.exc import OperationalError

from glitchscope.catalog.database import Catalog
from glitchscope.jobs.broker import QUEUES, REPUBLISH_SECONDS, TASK_NAME, Broker
from glitchscope.jobs.leases import requeue_expired
from glitchscope.processes import when_orphaned
from glitchscope.settings import Settings
from glitchscope_worker.runtime.supervisor import supervise

SWEEP_SECONDS = 2

log = logging.getLogger(__name__)


def work(broker: Broker, queues: tuple[str, ...] = QUEUES) -> None:
    """Take tasks one at a time, until SIGTERM or Ctrl-C."""
    stopping = Event()
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)

    def take(task_id: int) -> None:
        supervise(broker, task_id, stopping)

    # Acknowledged on arrival: leases bring a lost task back, which `acks_late` does unreliably.
    broker.app.task(take, name=TASK_NAME, shared=False)
    Thread(target=_sweep, args=(broker, stopping), daemon=True).start()
    os.environ["C_FORCE_ROOT"] = "1"  # Celery's warning is about pickle, which is off
    # The solo pool, since the work is in a process of our own anyway.
    broker.app.Worker(
        pool="solo",
        queues=queues,
        loglevel="INFO",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _sweep(broker: Broker, stopping: Event) -> None:
    """Bring back tasks whose worker or message was lost."""
    older_than = 0.0  # at first, announce all that a worker before this one may have dropped
    while not stopping.is_set():
        try:
            with broker.catalog.session.begin() as session:
                requeue_expired(session)
            broker.publish(older_than)
            broker.forget_delivered()
            older_than = REPUBLISH_SECONDS
        except (OperationalError, sqlite3.Error) as error:
            log.warning("Cannot look for lost tasks: %s", error)
        stopping.wait(SWEEP_SECONDS)


if __name__ == "__main__":
    when_orphaned(lambda: os.kill(os.getpid(), signal.SIGTERM))
    work(Broker(Catalog(Settings()), *map(int, sys.argv[1:])))
