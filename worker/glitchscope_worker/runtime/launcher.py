"""Start calls in fresh processes, forked from one that has already imported what they need."""

import json
import socket
import subprocess
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from threading import Event, Lock
from typing import Any

from glitchscope.processes import spawn
from glitchscope.settings import Settings


class Child:
    """A forked process. It is killed when this is closed, or when this process dies."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.status: int | None = None  # as `Popen.returncode`
        self.result: Any = None

    def wait(self, seconds: float | None) -> bool:
        """Return whether it has ended."""
        while self.status is None and self._connection.poll(seconds):
            try:
                vars(self).update(json.loads(self._connection.recv_bytes()))
            except (EOFError, OSError):  # the template was killed, and its children with it
                self.status = -9
        return self.status is not None

    def close(self) -> None:
        self._connection.close()


class Launcher:
    """The worker's side of the template process, which it starts again if that has died."""

    def __init__(self, settings: Settings, preload: bool) -> None:
        self._settings, self._preload = settings, preload
        self._turn = Lock()
        self._template: subprocess.Popen[bytes] | None = None
        self.used = Event()

    def start(self, function: str, *arguments: object, needs: str | None = None) -> Child:
        """Call a function of `runtime.task`. The template first imports the module `needs`."""
        ours, theirs = Pipe()
        ours.send_bytes(json.dumps([needs, function, arguments]).encode())
        # If the template dies just now, the child's connection says so.
        with self._turn, theirs, suppress(ConnectionError):
            if self._template is None or self._template.poll() is not None:
                self._control, far = socket.socketpair()
                with far:
                    module = "glitchscope_worker.runtime.template"
                    self._template = spawn(
                        self._settings, module, int(self._preload), stdin=far.fileno()
                    )
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        self.used.set()
        return Child(ours)

    def close(self) -> None:
        with self._turn:
            if self._template:
                self._template.kill()
                self._template.wait()
