"""A worker: its lanes, and its chores. Run as a module, it is the embedded one."""

import logging
import os
import signal
import socket
import sqlite3
import sys
import time
from collections.abc import Collection
from contextlib import closing, suppress
from importlib.metadata import version
from threading import Event, Thread

from sqlalchemy.exc import SQLAlchemyError

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.service_tables import Worker
from glitchscope.errors import UserError
from glitchscope.jobs import workers
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.leases import requeue_expired
from glitchscope.jobs.leftovers import remove_leftovers
from glitchscope.jobs.questions import forget_orphans
from glitchscope.processes import log_to_stderr, when_orphaned
from glitchscope.settings import Settings
from glitchscope_worker.runtime.lane import Lane
from glitchscope_worker.runtime.launcher import Launcher

SWEEP_SECONDS = 1
TIDY_SECONDS = 60
QUICK_LANES = 2  # so that a single scan does not wait for a small update either
LONG_TASK_NICENESS = 10  # quick tasks and the API get nine times its share of a busy core

log = logging.getLogger(__name__)


def work(broker: Broker, queues: Collection[str] = ()) -> None:
    """Take tasks until SIGTERM or Ctrl-C. Without `queues`, take those that suit the device."""
    log_to_stderr()
    worker = _Worker(broker)
    for number in (signal.SIGTERM, signal.SIGINT):
        # From another thread, since this one may be holding the event's lock.
        signal.signal(number, lambda *_: Thread(target=worker.stopping.set).start())
    with closing(worker.launcher):
        worker.run(set(queues))


class _Worker:
    def __init__(self, broker: Broker) -> None:
        self.broker, self.catalog = broker, broker.catalog
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.preload = self.catalog.settings.preload and not broker.only_job
        self.launcher = Launcher(self.catalog.settings, self.preload)
        self.stopping = Event()
        self.lanes: list[Lane] = []
        self.device: str | None = None

    def run(self, queues: set[str]) -> None:
        if self.catalog.settings.broker_url:
            self._find_device()
            gpu = {"gpu"} if (self.device or "").startswith("cuda") else set()
            queues = queues or {"cpu", *gpu}
        else:  # the only worker takes everything, so it need not wait to learn its device
            Thread(target=self._find_device_later, daemon=True).start()
            queues = queues or {"cpu", "gpu"}
        self._open_lanes(queues)
        log.info("Worker %s takes the queues %s", self.name, ", ".join(self._queues()))
        Thread(target=self._beat, daemon=True).start()
        Thread(target=self._sweep, daemon=True).start()
        self.stopping.wait()
        for lane in self.lanes:  # each gives its task back first
            lane.busy.acquire()
        with suppress(SQLAlchemyError), self.catalog.session.begin() as session:
            workers.leave(session, self.name)
        log.info("Worker %s stopped", self.name)

    def _open_lanes(self, queues: set[str]) -> None:
        plans: list[tuple[Collection[str], int]] = []
        if self.broker.only_job:
            plans.append((workers.QUEUES, 0))
        else:
            if long := queues - {"quick"}:
                plans.append((sorted(long), LONG_TASK_NICENESS))
            if queues & {"cpu", "quick"}:
                plans += [(["quick"], 0)] * QUICK_LANES
        self.lanes = [Lane(self.broker, self.launcher, *plan, self.stopping) for plan in plans]
        for lane in self.lanes:
            lane.start()

    def _queues(self) -> list[str]:
        return sorted({queue for lane in self.lanes for queue in lane.queues})

    def _find_device(self) -> None:
        with closing(self.launcher.start("describe_device")) as child:
            child.wait(None)
        found = child.result or {"error": "Cannot load torch. The error is above."}
        if "error" in found:
            raise UserError(found["error"])
        self.device = found["device"]

    def _find_device_later(self) -> None:
        if not self.preload:
            self.launcher.used.wait()
        with suppress(UserError):  # each task then fails with the same message
            self._find_device()

    def _beat(self) -> None:
        """Keep this worker's row fresh. It waits on no job's lock, unlike the sweep."""
        said, when, code = None, 0.0, version("glitchscope")
        while not self.stopping.is_set():
            tasks = [task_id for lane in self.lanes if (task_id := lane.task_id)]
            if (tasks, self.device) != said or time.monotonic() - when > workers.BEAT_SECONDS:
                row = Worker(name=self.name, device=self.device, tasks=tasks, version=code)
                row.queues, row.only_job = self._queues(), self.broker.only_job
                with suppress(SQLAlchemyError), self.catalog.session.begin() as session:
                    workers.beat(session, row)
                said, when = (tasks, self.device), time.monotonic()
            self.stopping.wait(SWEEP_SECONDS)

    def _sweep(self) -> None:
        """Bring back tasks whose worker or message was lost."""
        tidied = -float("inf")
        while not self.stopping.is_set():
            try:
                with self.catalog.session.begin() as session:
                    requeue_expired(session, self.catalog.settings.lease_seconds)
                # A task that stays queued while a lane for it stays idle has lost its message.
                long_ago = time.monotonic() - SWEEP_SECONDS
                idle = [x for x in self.lanes if x.task_id is None and x.idle_since < long_ago]
                self.broker.publish(again={queue for lane in idle for queue in lane.queues})
                if time.monotonic() - tidied > TIDY_SECONDS:
                    tidied = time.monotonic()
                    self._tidy()
            except (SQLAlchemyError, sqlite3.Error, OSError) as error:
                log.warning("Cannot look for lost tasks: %s", getattr(error, "orig", error))
            self.stopping.wait(SWEEP_SECONDS)

    def _tidy(self) -> None:
        self.broker.forget_delivered()
        with self.catalog.session.begin() as session:
            forget_orphans(session)
        remove_leftovers(self.catalog)


if __name__ == "__main__":
    when_orphaned(lambda: os.kill(os.getpid(), signal.SIGTERM))
    work(Broker(Catalog(Settings()), *map(int, sys.argv[1:])))
    os._exit(0)  # Celery's own farewells would only keep the parent waiting
