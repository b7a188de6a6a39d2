"""Connect to the catalog."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, insert, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, InvalidatePoolError
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.pool import ConnectionPoolEntry

from glitchscope.catalog import service_tables  # noqa: F401  (completes `Base.metadata`)
from glitchscope.catalog.tables import Base
from glitchscope.settings import Settings
from glitchscope.storage import is_full, spend_reserve

CATALOG_FILE = "catalog.sqlite"
KEPT_CONNECTIONS = 32  # each is made only when it is first needed
RESTED_SECONDS = 1
# Notice within seconds, rather than hours, that the database's host has gone.
_IMPATIENT = {"connect_timeout": "10", "keepalives_idle": "15", "keepalives_interval": "5"}


class Catalog:
    """The database, and the home folder whose files it names."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = settings.home
        default = URL.create("sqlite", database=str(self.home / CATALOG_FILE))
        url = make_url(settings.database_url or default)
        # The server bounds the number of connections; a limit here would starve its threads.
        if url.get_backend_name() == "sqlite":
            self.engine = create_engine(url, pool_size=KEPT_CONNECTIONS, max_overflow=-1)
            event.listen(self.engine, "connect", _configure_sqlite)
        elif url.get_backend_name() in ("postgresql", "postgres"):
            url = url.set(drivername="postgresql+psycopg", query={**_IMPATIENT, **url.query})
            self.engine = create_engine(
                url, pool_size=KEPT_CONNECTIONS, max_overflow=-1, pool_use_lifo=True
            )
            event.listen(self.engine, "checkout", self._ping_if_rested)
        else:
            raise ArgumentError(f"It must start with postgresql://, not {url.drivername}://.")
        event.listen(self.engine, "handle_error", self._make_room)
        self.session = sessionmaker(self.engine, expire_on_commit=False)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Read the catalog as it is at one moment, while others go on writing."""
        with self.engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def _ping_if_rested(self, connection: Any, entry: ConnectionPoolEntry, proxy: object) -> None:
        """Replace a connection that has died. `pool_pre_ping` would cost every request a trip."""
        used, entry.info["used"] = entry.info.get("used"), time.monotonic()
        if used and time.monotonic() - used > RESTED_SECONDS:
            try:
                self.engine.dialect.do_ping(connection)
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error

    def _make_room(self, context: ExceptionContext) -> None:
        if is_full(context.original_exception):
            spend_reserve(self.home)


def insert_rows(session: Session, table: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert many rows, or none, without making objects of them."""
    if rows:
        session.connection().execute(insert(table), rows)


def _configure_sqlite(connection: sqlite3.Connection, record: object) -> None:
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
