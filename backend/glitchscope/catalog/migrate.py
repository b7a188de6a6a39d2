"""Create the catalog, or bring its schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import ArgumentError, DatabaseError

from glitchscope.catalog.database import CATALOG_FILE, Catalog
from glitchscope.errors import UserError
from glitchscope.settings import Settings

SHARED_MARK = "catalog-is-in-postgresql"  # an empty file in the home
_ADVISORY_LOCK = int.from_bytes(b"glitches")


def open_catalog(settings: Settings) -> Catalog:
    """Return the catalog, migrated to this version's schema."""
    try:
        settings.home.mkdir(parents=True, exist_ok=True)
        catalog = Catalog(settings)
        if not settings.database_url and (settings.home / SHARED_MARK).exists():
            raise UserError(
                f"The catalog of {settings.home} is in PostgreSQL. Set GLITCHSCOPE_DATABASE_URL."
            )
        with FileLock(settings.home / "setup.lock"), catalog.engine.begin() as connection:
            if connection.dialect.name == "sqlite":  # its driver would commit each DDL statement
                connection.exec_driver_sql("BEGIN")
            else:  # a file's lock may not reach other hosts
                connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            _upgrade(connection, settings.home)
    except OSError as error:
        raise UserError(
            f"Cannot use {settings.home} as the home folder: {error.strerror}."
        ) from error
    except (ArgumentError, ValueError) as error:
        raise UserError(f"GLITCHSCOPE_DATABASE_URL is not usable: {error}") from error
    except DatabaseError as error:
        raise UserError(f"Cannot open the catalog: {error.orig}") from error
    return catalog


def _upgrade(connection: Connection, home: Path) -> None:
    config = alembic_config()
    newest, *older = (
        step.revision for step in ScriptDirectory.from_config(config).walk_revisions()
    )
    found = MigrationContext.configure(connection).get_current_revision()
    shared = connection.dialect.name == "postgresql"
    if found not in (None, newest, *older):
        raise UserError("A newer Glitchscope wrote this catalog. Upgrade to open it.")
    # Files are named after rows, so a second catalog in one home would overwrite the first's.
    if found is None and any((home / "scans").glob("task-*")):
        move = f" To move from {CATALOG_FILE}, back it up and restore it there." * shared
        raise UserError(
            f"{home} holds the scans of another catalog. Choose a new GLITCHSCOPE_HOME.{move}"
        )
    if found == newest and shared and not (home / SHARED_MARK).exists():
        raise UserError(
            f"{home} is not the home folder of this database. Set GLITCHSCOPE_HOME to the "
            "folder that its server and workers share."
        )
    if found != newest:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if shared:
            (home / SHARED_MARK).touch()


def alembic_config() -> Config:
    package = Path(__file__).parents[1]
    in_wheel = package / "migrations"
    folder = in_wheel if in_wheel.is_dir() else package.parents[1] / "migrations"
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config
