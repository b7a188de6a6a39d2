"""The embedded broker: kombu's SQL transport, on an SQLite file that holds nothing of value."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import TRANSPORT_ALIASES, sqlalchemy

LOOK_SECONDS = 0.02

TRANSPORT_ALIASES["embedded"] = f"{__name__}:Transport"


class Transport(sqlalchemy.Transport):  # type: ignore[misc]
    """Query the queues only once the file has changed, so that looking often costs little."""

    _empty_at = None

    def drain_events(self, connection: object, timeout: float | None = None) -> None:
        began = time.monotonic()
        while timeout is None or time.monotonic() - began < timeout:
            (version,) = self._watcher.execute("PRAGMA data_version").fetchone()
            if version != self._empty_at:
                try:
                    self.cycle.get(self._deliver)
                    return
                except Empty:
                    self._empty_at = version
            time.sleep(LOOK_SECONDS)
        raise TimeoutError

    @cached_property
    def _watcher(self) -> sqlite3.Connection:
        connect: Callable[[], sqlite3.Connection] = self.client.transport_options["creator"]
        return connect()


def celery_options(file: Path) -> dict[str, Any]:
    # The path stays out of the URL, where `?`, `;` or `%` in a folder's name would be syntax.
    return {
        "broker_url": f"embedded+sqlite:///{bytes(file).hex()}",
        "broker_transport_options": {"creator": partial(_connect, file)},
    }


def forget_delivered(file: Path) -> None:
    """Delete the rows of delivered messages, which the transport would keep for ever."""
    with closing(_connect(file)) as connection, connection:
        connection.execute("DELETE FROM kombu_message WHERE NOT visible")


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=60, check_same_thread=False)
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")  # a lost message is announced again
    return connection
