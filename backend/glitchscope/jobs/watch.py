"""Watch folders, and give each file that arrives to an update.

The folders are polled, since file systems on a network send no events. What has been given to a
job is kept in the catalog, so a restart misses nothing and repeats nothing.
"""

import fcntl
import logging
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
        with broker.catalog.session.begin() as session:
            # What stopped a job, such as a full disk, may have been put right before this start.
            stopped = select(Job.id).where(Job.state.in_(("failed", "cancelled")))
            session.execute(delete(Arrival).where(Arrival.job_id.in_(stopped)))
            self._given = dict(session.execute(select(Arrival.path, Arrival.stamp)).all())

    def run(self, stopping: Event) -> None:
        complaint = None
        while not stopping.is_set():
            began = time.monotonic()
            try:
                self.look()
                complaint = None
            except (SQLAlchemyError, UserError) as error:
                if complaint != (complaint := str(error)):
                    log.warning("New files in the watched folder must wait: %s", error)
            stopping.wait(max(POLL_SECONDS, 5 * (time.monotonic() - began)))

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
            rows = {
                a.path: a for a in session.scalars(select(Arrival).where(Arrival.path.in_(ready)))
            }
            # Another server may be watching too.
            new = [path for path in ready if path not in rows or rows[path].stamp != ready[path]]
            if new:
                job = (
                    submit_update(session, new, AUTHOR)
                    if current_run(session)
                    else submit_run(session, RunParameters(paths=new), author=AUTHOR)
                )
                for path in new:
                    arrival = rows.get(path) or Arrival(path=path)
                    arrival.stamp, arrival.job_id = ready[path], job.id
                    session.add(arrival)
        self._given |= ready
        self._broker.publish()

    def _settled(self) -> Iterator[tuple[str, str]]:
        """Yield the path and stamp of each file that is new or changed, and now complete."""
        now, before, self._changed = time.monotonic(), self._changed, {}
        for file in (file for folder in self._folders for file in Folders().walk(folder)):
            if isinstance(file, Path) and _is_data(file.name):
                with suppress(OSError):  # it was moved away meanwhile
                    status, path = file.stat(), str(file)
                    stamp = f"{status.st_size} {status.st_mtime_ns}"
                    if status.st_size and self._given.get(path) != stamp:
                        since = before[path][1] if before.get(path, ("",))[0] == stamp else now
                        self._changed[path] = (stamp, since)
        for path, (stamp, since) in self._changed.items():
            if now - since >= SETTLE_SECONDS and not _is_being_written(path):
                yield path, stamp


def _busy(session: Session) -> bool:
    """Jobs go one at a time, since each takes the files of the one before as its context."""
    ours = Job.author == AUTHOR
    awaited = ours if current_run(session) else ours | (Job.kind != "question")
    return bool(session.scalar(select(Job.id).where(Job.state.in_(ACTIVE), awaited).limit(1)))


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
