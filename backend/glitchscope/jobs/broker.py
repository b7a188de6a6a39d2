"""Tell workers about queued tasks, through Redis or the embedded broker."""

import logging
import sqlite3
import time
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from filelock import FileLock
from kombu import Queue
from kombu.exceptions import KombuError
from redis import RedisError
from sqlalchemy import select, update
from sqlalchemy.exc import DatabaseError, SQLAlchemyError

from glitchscope.catalog.clock import Now
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Job, Task
from glitchscope.errors import UserError
from glitchscope.jobs import transport
from glitchscope.jobs.workers import QUEUES, live_workers, queue_for

TASK_NAME = "glitchscope.work"
_DOWN = (KombuError, RedisError, SQLAlchemyError, sqlite3.Error, OSError)

log = logging.getLogger(__name__)


class Broker:
    """Announces the tasks of every job or, for a command that waits on one, of `only_job`."""

    def __init__(self, catalog: Catalog, only_job: int | None = None) -> None:
        self.catalog, self.only_job = catalog, only_job
        url = catalog.settings.broker_url
        self.file = None
        self._up, self._up_until = True, 0.0
        self._options: dict[str, Any]
        if only_job:  # its worker must not take messages that are meant for a server's
            fast = {"polling_interval": transport.LOOK_SECONDS}
            self._options = {"broker_url": "memory://localhost", "broker_transport_options": fast}
        elif not url:
            self.file = catalog.home / "broker.sqlite"
            self._options = transport.celery_options(self.file)
        elif _is_redis(url):
            impatient = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
            self._options = {"broker_url": url, "broker_transport_options": impatient}
        else:
            raise UserError(
                "GLITCHSCOPE_BROKER_URL must be a Redis URL, like redis://:password@host:6379/0, "
                "with any punctuation in the password percent-encoded."
            )
        self.app = self.new_app()
        if self.file:
            self._create_tables()

    def _create_tables(self) -> None:
        # Two processes that both find the tables missing would both try to create them.
        try:
            with FileLock(self.catalog.home / "setup.lock"), self.app.connection() as connection:
                for queue in self.app.conf.task_queues:
                    queue.bind(connection.default_channel).declare()
        except DatabaseError as error:
            raise UserError(
                f"Cannot use {self.file}: {error.orig}. It holds nothing of value, so you can "
                "delete it."
            ) from error

    def new_app(self) -> Celery:
        app = Celery("glitchscope", set_as_current=False)
        app.conf.update(
            task_queues=[Queue(name, routing_key=name) for name in QUEUES],
            task_default_queue="cpu",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            **self._options,
        )
        return app

    def publish(self, again: Collection[str] = ()) -> None:
        """Announce queued tasks that are new, or that belong in one of the queues `again`.

        A message that is lost or doubled does no harm, so a broker that is down is no error.
        """
        query = select(Task.id, Task.stage, Task.published, Job.quick).join(Job)
        query = query.where(Task.state == "queued").order_by(Task.id)
        if self.only_job:
            query = query.where(Job.id == self.only_job)
        try:
            with self.catalog.session() as session:
                tasks = session.execute(query).all()
                workers = live_workers(session) if tasks else []
            sent = []
            for task in tasks:
                queue = queue_for(task.stage, task.quick, workers)
                if task.published is None or queue in again:
                    self.app.send_task(TASK_NAME, [task.id], queue=queue)
                    sent.append(task.id)
            if sent:
                # Waiting for a row that a worker has locked could deadlock with it.
                free = select(Task.id).where(Task.id.in_(sent), Task.state == "queued")
                which = Task.id.in_(free.with_for_update(skip_locked=True))
                with self.catalog.session.begin() as session:
                    session.execute(update(Task).where(which).values(published=Now()))
        except _DOWN as error:
            log.warning(
                "Cannot announce tasks; a worker will find them later: %s",
                getattr(error, "orig", error),
            )

    def is_up(self) -> bool:
        """Every open page asks, so an answer is kept for a moment."""
        if time.monotonic() > self._up_until:
            self._up_until = time.monotonic() + 2
            try:
                with self.app.connection_for_write() as connection:
                    connection.default_channel.queue_declare("cpu")
                self._up = True
            except _DOWN:
                self._up = False
        return self._up

    def forget_delivered(self) -> None:
        if self.file:
            transport.forget_delivered(self.file)


def _is_redis(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("redis", "rediss", "redis+socket") and parts.port != 0
    except ValueError:
        return False
