"""Make a backup, while jobs and labelling go on."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from glitchscope.backup.folder import MANIFEST, Entry, Manifest, copy_file
from glitchscope.backup.rows import copy_rows
from glitchscope.catalog.database import CATALOG_FILE, Catalog
from glitchscope.catalog.migrate import open_catalog
from glitchscope.catalog.tables import Job, Run, Task
from glitchscope.errors import UserError
from glitchscope.files.folders import UPLOADS
from glitchscope.jobs import questions
from glitchscope.jobs.leftovers import published
from glitchscope.storage import check_space

_DELETED_RUNS = select(func.count(Run.deleted))


def back_up(catalog: Catalog, folder: Path) -> Manifest:
    """Write the installation as it is at one moment. The folder appears only once complete."""
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists. Give a new folder for each backup.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    while True:
        # Only its owner can read a temporary folder, as suits one with password hashes in it.
        with TemporaryDirectory(".partial", f"{folder.name}.", folder.parent) as partial:
            if manifest := _write(catalog, Path(partial)):
                Path(partial).replace(folder)
                return manifest


def _write(catalog: Catalog, folder: Path) -> Manifest | None:
    """Return nothing if a run was deleted meanwhile, which alone removes published files."""
    created = datetime.now(UTC).isoformat(timespec="seconds")
    files: dict[str, Entry] = {}
    with TemporaryDirectory(dir=folder) as scratch:
        settings = catalog.settings.model_copy(update={"home": Path(scratch), "database_url": None})
        with closing(open_catalog(settings)) as copy, copy.session.begin() as session:
            with catalog.snapshot() as source:
                copy_rows(source, session.connection(), skip={"worker"})
            _set_aside_work(session)
            deleted, sources = session.scalar(_DELETED_RUNS), sorted(_files(session, catalog.home))
        files[CATALOG_FILE] = copy_file(Path(scratch, CATALOG_FILE), folder / CATALOG_FILE)
    check_space(folder.parent, sum(map(_size, sources)))
    for file in sources:
        name = file.relative_to(catalog.home).as_posix()
        with suppress(FileNotFoundError):  # its run was deleted
            files[name] = copy_file(file, folder / name)
    with catalog.session() as session:
        if session.scalar(_DELETED_RUNS) != deleted:
            return None
    manifest = Manifest(
        version=version("glitchscope"), created=created, home=catalog.home, files=files
    )
    with (folder / MANIFEST).open("w", encoding="utf-8") as opened:
        print(manifest.model_dump_json(indent=1), file=opened, flush=True)
        os.fsync(opened)
    return manifest


def _set_aside_work(session: Session) -> None:
    """Leave unfinished jobs ready to go on. Training starts over: checkpoints come and go."""
    questions.forget_orphans(session, older_than=-float("inf"))
    training = select(Task.job_id).where(Task.checkpoint.is_not(None))
    session.execute(update(Job).where(Job.id.in_(training)).values(losses=[]))
    session.execute(update(Task).values(checkpoint=None, published=None))
    session.execute(update(Task).filter_by(state="running").values(state="queued"))


def _files(session: Session, home: Path) -> Iterator[Path]:
    named = (
        path for area in ("scans", "models", "clusterings") for path in published(session, area)
    )
    for path in (home / name for name in (*named, UPLOADS)):
        for file in (path, *path.rglob("*")):
            if file.is_file() and not file.name.startswith("."):  # a hidden one is still arriving
                yield file


def _size(file: Path) -> int:
    with suppress(FileNotFoundError):
        return file.stat().st_size
    return 0
