"""Tell workers about queued tasks, through Redis or an SQLite file that holds nothing of value."""

import logging
import sqlite3
from contextlib import closing

from celery import Celery
from filelock import FileLock
from kombu import Queue
from kombu.exceptions import KombuError
from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError

from glitchscope.catalog.clock import Now
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Task
from glitchscope.errors import UserError

TASK_NAME = "glitchscope.work"
QUEUES = ("cpu", "gpu")
REPUBLISH_SECONDS = 30

log = logging.getLogger(__name__)


class Broker:
    """Announces the tasks of every job or, for a command that waits on one, of `only_job`."""

    def __init__(self, catalog: Catalog, only_job: int | None = None) -> None:
        self.catalog, self.only_job = catalog, only_job
        url = catalog.settings.broker_url
        if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
            raise UserError("GLITCHSCOPE_BROKER_URL must be a Redis URL, like redis://host:6379/0.")
        self.file = None if url else catalog.home / "broker.sqlite"
        self.app = Celery("glitchscope", broker=url or "sqla+sqlite://", set_as_current=False)
        self.app.conf.update(
            task_queues=[Queue(name, routing_key=name) for name in QUEUES],
            task_default_queue="cpu",
            task_ignore_result=True,
            task_publish_retry=False,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
        )
        if self.file:
            self._create_file()

    def publish(self, older_than: float = REPUBLISH_SECONDS) -> None:
        """Announce queued tasks that are new, or were last announced `older_than` seconds ago.

        A message that is lost or doubled does no harm, so a broker that is down is no error.
        """
        due = Task.published.is_(None) | (Task.published <= Now() - older_than)
        if self.only_job:
            due &= Task.job_id == self.only_job
        with self.catalog.session() as session:
            tasks = session.execute(
                select(Task.id, Task.stage).where(Task.state == "queued", due).order_by(Task.id)
            ).all()
        try:
            for task_id, stage in tasks:
                self.app.send_task(TASK_NAME, [task_id], queue="gpu" if stage == "train" else "cpu")
                with self.catalog.session.begin() as session:
                    session.execute(update(Task).where(Task.id == task_id).values(published=Now()))
        except (KombuError, SQLAlchemyError) as error:
            log.warning("Cannot reach the broker; a worker will queue the task later: %s", error)

    def forget_delivered(self) -> None:
        """Delete the rows of delivered messages, which kombu's SQL transport keeps for ever."""
        if self.file:
            with closing(sqlite3.connect(self.file, timeout=60)) as connection, connection:
                connection.execute("DELETE FROM kombu_message WHERE NOT visible")

    def _create_file(self) -> None:
        # The path stays out of the URL, where `?`, `;` or `%` in a folder's name would be syntax.
        file = str(self.file)
        self.app.conf.broker_url = f"sqla+sqlite:///{file.encode().hex()}"
        self.app.conf.broker_transport_options = {
            "creator": lambda: sqlite3.connect(file, timeout=60, check_same_thread=False)
        }
        # Two processes that both find the tables missing would both try to create them.
        with FileLock(self.catalog.home / "setup.lock"), self.app.connection() as connection:
            for queue in self.app.conf.task_queues:
                queue.bind(connection.default_channel).declare()
