"""What a stage is given to work with."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.orm import Session

from glitchscope.catalog.database import Catalog
from glitchscope.catalog.tables import Job, Run, Task
from glitchscope.jobs.leases import Attempt
from glitchscope.jobs.leftovers import attempt_folder
from glitchscope.jobs.lifecycle import advance

PROGRESS_SECONDS = 0.4


class Context:
    """One attempt at a task. All its writes go through `write`, and all its files in `folder`."""

    def __init__(self, catalog: Catalog, attempt: Attempt) -> None:
        self.catalog, self.attempt, self.home = catalog, attempt, catalog.home
        with catalog.session() as session:
            self.job = session.get_one(Job, attempt.job_id)
            self.task = session.get_one(Task, attempt.task_id)
        self._reported = 0.0

    def run(self, session: Session) -> Run:
        """Return the run that the job is making."""
        return session.get_one(Run, session.get_one(Job, self.job.id).run_id)

    def folder(self, area: str, *names: str) -> Path:
        """Make a folder that no other attempt writes in. A row that names it publishes it."""
        attempt = attempt_folder(self.attempt.task_id, self.attempt.number)
        folder = self.home.joinpath(area, attempt, *names)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def publish(self, path: Path) -> str:
        """Put a file, or a folder's files, safely on disk, and return the path for its row."""
        # The folders above it too: until they are on disk, a power cut can lose their entries.
        above = [folder for folder in path.parents if folder.is_relative_to(self.home)]
        for part in (*path.glob("*"), path, *above):
            descriptor = os.open(part, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return path.relative_to(self.home).as_posix()

    @contextmanager
    def write(self) -> Iterator[tuple[Session, Job, Task]]:
        """Open a transaction, or raise `SupersededError` if this attempt may no longer write."""
        with self.catalog.session.begin() as session:
            yield session, *self.attempt.hold(session, self.catalog.settings.lease_seconds)

    @contextmanager
    def finish(self) -> Iterator[tuple[Session, Job, Task]]:
        """Like `write`, but the same transaction ends the task and queues what follows it."""
        with self.write() as (session, job, task):
            yield session, job, task
            task.state, task.done = "succeeded", task.total
            advance(job)

    def progress(self, done: int, total: int) -> None:
        if time.monotonic() - self._reported > PROGRESS_SECONDS:
            with self.write() as (_, _, task):
                task.done, task.total = done, total
            self._reported = time.monotonic()
