"""Restore a backup into an installation that holds no data yet."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from glitchscope.backup.folder import Manifest, copy_file
from glitchscope.backup.rows import Change, copy_rows
from glitchscope.catalog import accounts
from glitchscope.catalog.database import CATALOG_FILE, Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.service_tables import Account, Credential
from glitchscope.catalog.tables import Base, State
from glitchscope.errors import UserError
from glitchscope.files.folders import UPLOADS
from glitchscope.settings import Settings
from glitchscope.storage import check_space

# A server that has been started, and has no data yet, has rows in these.
_OWN_TABLES = ("worker", "account", "credential")


def restore(folder: Path, settings: Settings) -> Manifest:
    """Check every file, and then add all the rows in one transaction."""
    manifest = Manifest.read(folder)
    if settings.home == folder.resolve():
        raise UserError(f"GLITCHSCOPE_HOME is the backup itself, {folder}. Choose a new home.")
    with (
        closing(open_catalog(settings)) as catalog,
        TemporaryDirectory(prefix="restoring-", dir=catalog.home) as name,
    ):
        with catalog.session() as session:
            _check_empty(session, catalog.home)
        check_space(catalog.home, manifest.bytes)
        scratch = Path(name)
        for file in {CATALOG_FILE, *manifest.files}:
            if not (folder / file).is_file():
                raise UserError(f"The backup lacks {file}. Nothing was restored.")
            if copy_file(folder / file, scratch / file) != manifest.files.get(file):
                raise UserError(f"The backup's {file} is damaged. Nothing was restored.")
        # Opening the copy brings an older backup's schema up to date, and refuses a newer one.
        saved = settings.model_copy(update={"home": scratch, "database_url": None})
        with closing(open_catalog(saved)) as copy:
            _install(copy, catalog, manifest)
        catalog.close()  # it may hold the copy open, whose folder NFS could then not remove
    return manifest


def _install(copy: Catalog, catalog: Catalog, manifest: Manifest) -> None:
    with copy.session() as source, catalog.session.begin() as target:
        target.execute(update(State).values(revision=State.revision))  # no job can start now
        _check_empty(target, catalog.home)
        paths = _moved(manifest.home, catalog.home)
        copy_rows(source.connection(), target.connection(), _OWN_TABLES, paths)
        _add_accounts(source, target)
        for file in manifest.files.keys() - {CATALOG_FILE}:
            (catalog.home / file).parent.mkdir(parents=True, exist_ok=True)
            (copy.home / file).replace(catalog.home / file)


def _check_empty(session: Session, home: Path) -> None:
    for table in Base.metadata.sorted_tables:
        if table.name not in ("state", *_OWN_TABLES) and session.scalar(select(table).limit(1)):
            raise UserError(
                f"The catalog of {home} already holds data, and restoring overwrites nothing. "
                "Use a new GLITCHSCOPE_HOME and, on PostgreSQL, a new database."
            )


def _add_accounts(source: Session, target: Session) -> None:
    """An account that the new installation already has stays as it is."""
    for old in source.scalars(select(Account).order_by(Account.id)):
        if not accounts.find(target, old.name):
            new = Account(**_values(old))
            target.add(new)
            for token in source.scalars(select(Credential).filter_by(account_id=old.id)):
                target.add(Credential(**_values(token), account=new))


def _values(row: Base) -> dict[str, Any]:
    names = set(row.__table__.c.keys()) - {"id", "account_id"}
    return {name: getattr(row, name) for name in names}


def _moved(old: Path, new: Path) -> Change:
    """Return what points the paths of uploads and downloads, in any value, at the new home."""
    starts = tuple(f"{old / area}/" for area in (UPLOADS, "downloads"))

    def move(value: Any) -> Any:
        match value:
            case str() if f"{value}/".startswith(starts):
                return f"{new}{value.removeprefix(str(old))}"
            case list():
                return list(map(move, value))
            case dict():
                return {key: move(item) for key, item in value.items()}
        return value

    return move
