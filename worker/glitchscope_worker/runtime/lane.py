"""A Celery consumer in a thread, which takes one task at a time from its queues."""

import logging
import time
from collections.abc import Collection
from threading import Event, Lock, Thread

from sqlalchemy.exc import DBAPIError

from glitchscope.jobs.broker import TASK_NAME, Broker
from glitchscope_worker.runtime.launcher import Launcher
from glitchscope_worker.runtime.supervisor import supervise

RESTART_SECONDS = 2

log = logging.getLogger(__name__)


class Lane(Thread):
    def __init__(
        self,
        broker: Broker,
        launcher: Launcher,
        queues: Collection[str],
        niceness: int,
        stopping: Event,
    ) -> None:
        super().__init__(daemon=True)
        self.broker, self.launcher, self.stopping = broker, launcher, stopping
        self.queues, self.niceness = queues, niceness
        self.busy = Lock()
        self.task_id: int | None = None
        self.idle_since = -float("inf")

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._consume()
            except (Exception, SystemExit) as error:
                log.warning("Cannot take messages from the broker: %r", error)
            self.stopping.wait(RESTART_SECONDS)

    def _consume(self) -> None:
        def take(task_id: int) -> None:
            self._take(task_id)

        app = self.broker.new_app()
        app.set_current()  # for this thread alone
        # Acknowledged on arrival: leases bring a lost task back, which `acks_late` does unreliably.
        app.task(take, name=TASK_NAME, shared=False)
        # The solo pool, since the work is in a process of our own anyway. No event loop, since
        # kombu has only one for all threads.
        app.WorkController(
            pool_cls="solo",
            concurrency=1,
            queues=list(self.queues),
            use_eventloop=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _take(self, task_id: int) -> None:
        with self.busy:
            if self.stopping.is_set():
                return
            self.task_id = task_id
            try:
                supervise(self.broker.catalog, self.launcher, task_id, self.niceness, self.stopping)
            except DBAPIError as error:
                log.warning("Task %s must wait for the database: %s", task_id, error.orig)
            finally:
                self.task_id, self.idle_since = None, time.monotonic()
            self.broker.publish()
