"""What the commands that run jobs have in common."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from glitchscope.errors import UserError, describe_invalid
from glitchscope.processes import spawn
from glitchscope.settings import Settings

WORKER_LOG = "worker.log"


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
    with (
        (settings.home / WORKER_LOG).open("ab") as log,
        spawn(settings, "glitchscope_worker.runtime.worker", *only_job, log=log) as worker,
    ):
        yield worker
