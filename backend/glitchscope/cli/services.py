"""What the commands that run jobs have in common."""

import logging
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from pydantic import ValidationError

from glitchscope.errors import UserError, describe_invalid
from glitchscope.processes import spawn
from glitchscope.settings import Settings

WORKER_LOG = "worker.log"
LONGEST_LOG_BYTES = 10_000_000

log = logging.getLogger(__name__)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        message = describe_invalid(error.errors(), lambda name: f"GLITCHSCOPE_{name.upper()}")
        raise UserError(message) from error


@contextmanager
def embedded_worker(
    settings: Settings, *only_job: int
) -> Iterator["subprocess.Popen[bytes] | None"]:
    """Keep a worker running, unless a broker is set and so there are workers elsewhere."""
    if settings.broker_url:
        yield None
        return
    path = settings.home / WORKER_LOG
    if path.exists() and path.stat().st_size > LONGEST_LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    with (
        path.open("ab") as file,
        spawn(settings, "glitchscope_worker.runtime.worker", *only_job, log=file) as worker,
    ):
        yield worker


@contextmanager
def lasting_worker(settings: Settings) -> Iterator[None]:
    """Like `embedded_worker`, for a server: one that dies is started again."""
    stopping = Event()

    def keep() -> None:
        while not stopping.is_set():
            with embedded_worker(settings) as worker:
                while not stopping.wait(1):
                    if worker and worker.poll() is not None:
                        where = settings.home / WORKER_LOG
                        log.warning("The worker stopped, so another is starting. See %s.", where)
                        break

    keeper = Thread(target=keep)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
