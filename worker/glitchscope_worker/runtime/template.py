"""The process that every task is forked from, so that each library is imported only once.

It computes nothing itself: CUDA, and a pool of OpenMP threads, do not survive a fork. Its standard
input is a socket on which `Launcher` passes a connection for each call.
"""

import gc
import json
import multiprocessing
import os
import pkgutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any

from glitchscope.processes import log_to_stderr
from glitchscope_worker import stages

_LAZY_IMPORTS = ("gwpy.timeseries", "torch._dynamo")  # of the readers, and of torch's optimisers
_WANTED_SOONEST = ("draw", "preview")


class Template:
    def __init__(self, preload: bool) -> None:
        import torch
        from sqlalchemy.orm import configure_mappers

        self.task = import_module("glitchscope_worker.runtime.task")
        configure_mappers()
        self.threads = torch.get_num_threads()
        torch.set_num_threads(1)  # in case a module computes a constant as it is imported
        self.control = socket.socket(fileno=sys.stdin.fileno())
        self.children: dict[Connection, BaseProcess] = {}
        names = [module.name for module in pkgutil.iter_modules(stages.__path__)]
        names.sort(key=lambda name: name not in _WANTED_SOONEST)
        modules = [f"{stages.__name__}.{name}" for name in names]
        self.to_import = [*modules, *_LAZY_IMPORTS] if preload else []

    def serve(self) -> None:
        """Fork and reap children until the worker is gone."""
        while True:
            sentinels = [child.sentinel for child in self.children.values()]
            ready = wait([self.control, *self.children, *sentinels], 0 if self.to_import else None)
            for connection, child in list(self.children.items()):
                if connection in ready or child.sentinel in ready:
                    self._reap(connection)
            if self.control in ready:
                _, descriptors, _, _ = socket.recv_fds(self.control, 1, 1)
                if not descriptors:
                    return
                self._fork(Connection(descriptors[0]))
            elif not ready:
                _import(self.to_import.pop(0))

    def _fork(self, connection: Connection) -> None:
        needs, function, arguments = json.loads(connection.recv_bytes())
        if needs:
            _import(needs)
        gc.freeze()  # or the child's first collection would copy every page
        child = multiprocessing.get_context("fork").Process(
            target=self._call, args=(connection, function, arguments)
        )
        child.start()
        self.children[connection] = child

    def _call(self, connection: Connection, function: str, arguments: list[Any]) -> None:
        import torch

        os.setpgid(0, 0)  # so that whatever it starts is killed with it
        os.dup2(os.open(os.devnull, os.O_RDONLY), self.control.fileno())
        for other in self.children:
            other.close()
        Thread(target=_die_with_parent, daemon=True).start()
        torch.set_num_threads(self.threads)
        result = getattr(self.task, function)(*arguments)
        connection.send_bytes(json.dumps({"result": result}).encode())
        sys.stderr.flush()
        os._exit(0)  # everything is committed, so there is nothing to wait for

    def _reap(self, connection: Connection) -> None:
        child = self.children.pop(connection)
        assert child.pid
        # One that is ending has its status already, and a signal does not change it.
        child.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.join()
        with connection, suppress(OSError):
            connection.send_bytes(json.dumps({"status": child.exitcode}).encode())
        child.close()


def _import(module: str) -> None:
    with suppress(Exception):  # the task that needs it meets the same error, and reports it
        import_module(module)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    log_to_stderr()
    template = Template(preload=sys.argv[1] == "1")
    try:
        template.serve()
    finally:
        for running in template.children.values():
            running.kill()
    os._exit(0)  # unloading torch would take most of a second
