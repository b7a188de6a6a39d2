"""Create the catalog, or bring its schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy.exc import ArgumentError, DatabaseError

from glitchscope.catalog.database import Catalog
from glitchscope.errors import UserError
from glitchscope.settings import Settings


def open_catalog(settings: Settings) -> Catalog:
    """Return the catalog, migrated to this version's schema."""
    try:
        settings.home.mkdir(parents=True, exist_ok=True)
        catalog = Catalog(settings)
        with FileLock(settings.home / "setup.lock"), catalog.engine.begin() as connection:
            if connection.dialect.name == "sqlite":  # its driver would commit each DDL statement
                connection.exec_driver_sql("BEGIN")
            config = alembic_config()
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except OSError as error:
        raise UserError(
            f"Cannot use {settings.home} as the home folder: {error.strerror}."
        ) from error
    except ArgumentError as error:
        raise UserError(f"GLITCHSCOPE_DATABASE_URL is not usable: {error}") from error
    except DatabaseError as error:
        raise UserError(f"Cannot open the catalog: {error.orig}") from error
    except CommandError as error:
        raise UserError("A newer Glitchscope wrote this catalog. Upgrade to open it.") from error
    return catalog


def alembic_config() -> Config:
    package = Path(__file__).parents[1]
    in_wheel = package / "migrations"
    folder = in_wheel if in_wheel.is_dir() else package.parents[1] / "migrations"
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config
