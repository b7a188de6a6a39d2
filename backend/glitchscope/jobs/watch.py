"""Watch folders, and give each file that arrives to an update.

The folders are polled, since file systems on a network send no events. What has been given to a
job is kept in the catalog, so a restart misses nothing and repeats nothing.
"""

import fcntl
import logging
import os
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from sqlalchemy import delete, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from glitchscope.catalog.state import current_run, revise
from glitchscope.catalog.tables import Arrival, Job
from glitchscope.errors import UserError
from glitchscope.files.folders import Folders
from glitchscope.files.kinds import kind_of
from glitchscope.jobs.broker import Broker
from glitchscope.jobs.intake import submit_run, submit_update
from glitchscope.jobs.lifecycle import ACTIVE
from glitchscope.parameters.data import RunParameters

AUTHOR = "watched folder"
POLL_SECONDS = 0.4
SETTLE_SECONDS = 1.5  # for which a file must not change
WALK_PAUSE = 50  # times as long as a walk of the folders took
MOST_FILES = 200  # in one job, so that a backlog shows up bit by bit

log = logging.getLogger(__name__)


@contextmanager
def watching(broker: Broker, folders: Sequence[Path]) -> Iterator[None]:
    """Watch from another thread while the context lasts."""
    roots = [folder.expanduser().resolve() for folder in folders]
    for root in roots:
        if not root.is_dir():
            raise UserError(f"There is no folder {root} to watch.")
    stopping = Event()
    if roots:
        Thread(target=Watcher(broker, roots).run, args=(stopping,), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


class Watcher:
    def __init__(self, broker: Broker, folders: Sequence[Path]) -> None:
        self._broker, self._folders = broker, folders
        self._changed: dict[str, tuple[str, float]] = {}  # each file's stamp, and since when
        self._parents: dict[str, str | None] = {}  # the stamp of each folder that holds files
        self._next_walk = 0.0
        with broker.catalog.session.begin() as session:
            # What stopped a job, such as a full disk, may have been put right before this start.
            stopped = select(Job.id).where(Job.state.in_(("failed", "cancelled")))
            session.execute(delete(Arrival).where(Arrival.job_id.in_(stopped)))
            self._given = dict(session.execute(select(Arrival.path, Arrival.stamp)).all())

    def run(self, stopping: Event) -> None:
        complaint = None
        while not stopping.is_set():
            try:
                self.look()
                complaint = None
            except (SQLAlchemyError, UserError) as error:
                if complaint != (complaint := str(error)):
                    log.warning("New files in the watched folder must wait: %s", error)
            stopping.wait(POLL_SECONDS)

    def look(self) -> None:
        """Submit the files that are complete, unless the job before is still at work."""
        ready = dict(sorted(self._settled())[:MOST_FILES])
        if not ready:
            return
        with self._broker.catalog.session() as session:
            if _busy(session):
                return
        with self._broker.catalog.session.begin() as session:
            revise(session)
            # Another server may be watching too.
            given = select(Arrival.path, Arrival.stamp).where(Arrival.path.in_(ready))
            new = dict(sorted(ready.items() - set(map(tuple, session.execute(given)))))
            if new:
                _submit(session, new)
        self._given |= ready
        self._broker.publish()

    def _settled(self) -> Iterator[tuple[str, str]]:
        """Yield the path and stamp of each file that is new or changed, and now complete."""
        now, before = time.monotonic(), self._changed
        # Walking months of files takes a second, so between walks only the folders are looked at.
        stamps = dict(zip(before, map(_stamp, before), strict=True))
        if now > self._next_walk or any(_stamp(f) != was for f, was in self._parents.items()):
            self._parents = {f: _stamp(f) for f in (*self._parents, *map(str, self._folders))}
            files = (file for folder in self._folders for file in Folders().walk(folder))
            paths = [str(file) for file in files if isinstance(file, Path) and _is_data(file.name)]
            stamps = dict(zip(paths, map(_stamp, paths), strict=True))
            self._parents = dict.fromkeys(path.rpartition("/")[0] for path in paths) | self._parents
            self._next_walk = now + WALK_PAUSE * (time.monotonic() - now)
        self._changed = {
            path: before[path] if before.get(path, ("",))[0] == stamp else (stamp, now)
            for path, stamp in stamps.items()
            if stamp and self._given.get(path) != stamp
        }
        for path, (stamp, since) in self._changed.items():
            if now - since >= SETTLE_SECONDS and not _is_being_written(path):
                yield path, stamp


def _submit(session: Session, stamps: dict[str, str]) -> None:
    if current_run(session):
        job = submit_update(session, list(stamps), AUTHOR)
    else:  # the files so far were too short to make a run, and may do so with these
        stamps = dict(session.execute(select(Arrival.path, Arrival.stamp)).all()) | stamps
        paths = [path for path in sorted(stamps) if Path(path).exists()]
        job = submit_run(session, RunParameters(paths=paths), author=AUTHOR)
    session.execute(delete(Arrival).where(Arrival.path.in_(stamps)))
    session.add_all(
        Arrival(path=path, stamp=stamp, job_id=job.id) for path, stamp in stamps.items()
    )


def _busy(session: Session) -> bool:
    """Jobs go one at a time, since each takes the files of the one before as its context."""
    ours = Job.author == AUTHOR
    awaited = ours if current_run(session) else ours | (Job.kind != "question")
    return bool(session.scalar(select(Job.id).where(Job.state.in_(ACTIVE), awaited).limit(1)))


def _stamp(path: str) -> str | None:
    """Return what changes when a file does, or None if it is empty or gone."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116
        return f"{status.st_size} {status.st_mtime_ns}" if status.st_size else None
    return None


def _is_data(name: str) -> bool:
    """Plain tables are left alone: one that lies beside strain is seldom a list of triggers."""
    wanted = kind_of(name) in ("hdf5", "frames", "triggers") or name.lower().endswith(".txt.gz")
    return wanted and name.isprintable()


def _is_being_written(path: str) -> bool:
    """Linux refuses a read lease on a file that a process on this host has open for writing."""
    try:
        with Path(path).open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a writer's open must not kill us
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except (OSError, AttributeError):  # another user's file, or another system: it has settled
        pass
    return False
