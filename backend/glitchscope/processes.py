"""Child processes that never outlive their parent, even one killed with SIGKILL."""

import getpass
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

from glitchscope.settings import Settings
from glitchscope.tuning import TUNING

# Tasks are forked. Asking CUDA's driver about devices, or starting numba's OpenMP pool, before a
# fork leaves the child unable to use them; and macOS aborts a child that first uses a system class.
_FORK_SAFELY = {
    "PYTORCH_NVML_BASED_CUDA_CHECK": "1",
    "NUMBA_THREADING_LAYER": "forksafe",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s [%(process)d] %(message)s")
    for package in ("glitchscope", "glitchscope_worker", "__main__"):
        logging.getLogger(package).setLevel(logging.INFO)


def spawn(
    settings: Settings,
    module: str,
    *arguments: object,
    log: IO[bytes] | None = None,
    stdin: int = subprocess.PIPE,
) -> "subprocess.Popen[bytes]":
    """Run a module that stops when its `stdin` is closed, as by `when_orphaned`."""
    threads = {"OMP_NUM_THREADS": str(settings.threads)} if settings.threads else {}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *map(str, arguments)],
        env={
            **TUNING,
            **os.environ,
            **_FORK_SAFELY,
            **threads,
            **settings.environment(),
        },
        stdin=stdin,
        stdout=log,
        stderr=log,
        process_group=0,  # Ctrl-C is for the parent, which knows how to stop cleanly
    )


def when_orphaned(action: Callable[[], object]) -> None:
    """Call `action`, from another thread, once the process that spawned this one is gone."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        action()

    threading.Thread(target=wait, daemon=True).start()


def local_user() -> str:
    """Return who runs this process, for the author of what it changes."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container can run as a user that has no name
        return f"uid {os.getuid()}"
