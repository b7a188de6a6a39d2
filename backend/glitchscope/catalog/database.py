"""Connect to the catalog."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import URL, create_engine, event, insert, make_url
from sqlalchemy.orm import Session, sessionmaker

from glitchscope.catalog import service_tables  # noqa: F401  (completes `Base.metadata`)
from glitchscope.catalog.tables import Base
from glitchscope.settings import Settings


class Catalog:
    """The database, and the home folder whose files it names."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = settings.home
        default = URL.create("sqlite", database=str(self.home / "catalog.sqlite"))
        url = make_url(settings.database_url or default)
        sqlite = url.get_backend_name() == "sqlite"
        # The server's threads bound the number of connections; a smaller pool would starve them.
        self.engine = create_engine(url, pool_pre_ping=not sqlite, max_overflow=-1)
        if sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
        self.session = sessionmaker(self.engine, expire_on_commit=False)


def insert_rows(session: Session, table: type[Base], rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert many rows, or none, without making objects of them."""
    if rows:
        session.connection().execute(insert(table), rows)


def _configure_sqlite(connection: sqlite3.Connection, record: object) -> None:
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
