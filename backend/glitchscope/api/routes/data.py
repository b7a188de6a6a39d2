"""Choose data to add: browse the server's folders, upload a table, and preview an import."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from glitchscope.api.dependencies import BrokerDep, CatalogDep, SessionDep
from glitchscope.api.identity import needs
from glitchscope.api.routes.jobs import NewRun, Update, readable_folders
from glitchscope.errors import NotFoundError, UnavailableError, UserError
from glitchscope.files.errors import reading
from glitchscope.files.folders import UPLOADS, Folders
from glitchscope.files.kinds import Kind, kind_of
from glitchscope.jobs.intake import job_values, run_to_update
from glitchscope.jobs.questions import ask
from glitchscope.jobs.report import IntakeReport

router = APIRouter(tags=["data"])

MOST_UPLOAD_BYTES = 512 * 2**20
SPARE_BYTES = 2**30  # an upload leaves this much of the disk for the catalog
PREVIEW_SECONDS = 90


class Entry(BaseModel):
    name: str
    path: str = Field(description="To browse if it is a folder, and to give to a job.")
    kind: Kind | Literal["folder"] | None = Field(
        description="From its name alone; empty if Glitchscope would pass it over in a folder."
    )
    bytes: int | None


class Listing(BaseModel):
    path: str | None = Field(description="Empty at the top, which lists the data folders.")
    parent: str | None = Field(description="Empty if the way up leads to the top.")
    items: list[Entry] = Field(description="Folders first, and each group by name.")
    total: int
    note: str | None = Field(description="Why there is nothing to browse, and what to do.")


class Upload(BaseModel):
    path: str = Field(description="To give to a job or a preview, as `triggers` or `segments`.")
    name: str
    bytes: int


@router.get("/data/files", **needs("analyst"))
def browse_files(
    catalog: CatalogDep,
    path: Annotated[str | None, Query(max_length=4096, description="A folder's `path`.")] = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 500,
) -> Listing:
    """List the server's data folders, or what is in one. Links that lead out are left out."""
    folders = Folders.configured(catalog.settings.data_folders)
    if not path:
        roots = [
            Entry(name=str(r), path=str(r), kind="folder", bytes=None) for r in folders.roots or ()
        ]
        note = (
            "This server has no data folders. Start it with GLITCHSCOPE_DATA_FOLDERS set to the "
            "folders that hold your strain. You can still upload a table, or download open data."
        )
        return Listing(
            path=None, parent=None, items=roots, total=len(roots), note=None if roots else note
        )
    folder = folders.check(path)
    with reading(folder):
        if not folder.is_dir():
            raise NotFoundError(f"There is no folder {folder}.")
        with os.scandir(folder) as listed:
            entries = [entry for entry in listed if _is_shown(entry, folders)]
        entries.sort(key=lambda entry: (not entry.is_dir(), entry.name.casefold()))
        items = [_entry(entry) for entry in entries[offset : offset + limit]]
    above = folder.parent != folder and folders.allows(folder.parent)
    parent = str(folder.parent) if above else None
    return Listing(path=str(folder), parent=parent, items=items, total=len(entries), note=None)


def _is_shown(entry: os.DirEntry[str], folders: Folders) -> bool:
    if entry.name.startswith(".") or not entry.name.isprintable():
        return False
    path = Path(entry.path)
    return not entry.is_symlink() or (folders.allows(path) and path.exists())


def _entry(entry: os.DirEntry[str]) -> Entry:
    if entry.is_dir():
        return Entry(name=entry.name, path=entry.path, kind="folder", bytes=None)
    kind, size = kind_of(entry.name), entry.stat().st_size
    return Entry(name=entry.name, path=entry.path, kind=kind, bytes=size)


@router.post(
    "/data/uploads",
    status_code=201,
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {
                "application/octet-stream": {"schema": {"type": "string", "format": "binary"}}
            },
        }
    },
)
async def upload_file(
    request: Request,
    catalog: CatalogDep,
    name: Annotated[str, Query(min_length=1, max_length=255, description="The file's own name.")],
) -> Upload:
    """Keep a table, trigger file or segment list of up to 512 MB, sent as the request's body.

    The same file again gets the same path. Preview it to learn what is recognised.
    """
    uploads = catalog.home / UPLOADS
    # The end of a name tells its format, and the start its detector.
    name = re.sub(r"[^\w.+() -]", "_", re.split(r"[/\\]", name)[-1]).lstrip(". ") or "upload"
    name = name.encode()[-240:].decode(errors="ignore")
    digest, size = hashlib.sha256(), 0
    try:
        uploads.mkdir(exist_ok=True)
        room = shutil.disk_usage(uploads).free - SPARE_BYTES
        _check_size(int(request.headers.get("content-length", 0)), room)
        with (
            TemporaryDirectory(dir=uploads, prefix=".") as draft,
            Path(draft, name).open("wb") as file,
        ):
            async for chunk in request.stream():
                _check_size(size := size + len(chunk), room)
                digest.update(chunk)
                await run_in_threadpool(file.write, chunk)
            if not size:
                raise UserError(f"{name} is empty.")
            path = uploads / digest.hexdigest()[:20] / name
            await run_in_threadpool(_keep, file, path)
    except ClientDisconnect as error:
        raise UserError(f"The upload of {name} was cut off.") from error
    except OSError as error:
        raise UnavailableError(f"The server cannot store {name}: {error.strerror}.") from error
    return Upload(path=str(path), name=name, bytes=size)


def _check_size(size: int, room: int) -> None:
    if size > MOST_UPLOAD_BYTES:
        limit = f"An upload may be {MOST_UPLOAD_BYTES >> 20} MB"
        raise HTTPException(413, f"{limit}. Put a larger file in one of the data folders.")
    if size > room:
        raise HTTPException(413, "The server's disk is too full to keep this file.")


def _keep(file: IO[bytes], path: Path) -> None:
    file.flush()
    os.fsync(file)
    path.parent.mkdir(exist_ok=True)
    if not path.exists():  # else it keeps its time of change, by which a run knows it again
        Path(file.name).rename(path)


@router.post("/data/preview")
def preview_data(
    session: SessionDep,
    catalog: CatalogDep,
    broker: BrokerDep,
    body: Annotated[NewRun | Update, Body(discriminator="kind")],
) -> IntakeReport:
    """Say what the job with this body would take, skip and download. It changes nothing.

    If the job would be refused, so is the preview, with 422 and the same reason.
    """
    if body.kind == "update":
        run_to_update(session)
    session.close()  # hold no connection while the worker looks
    values = job_values(body.parameters(), readable_folders(catalog))
    answer = ask(broker, "preview", values | {"kind": body.kind}, PREVIEW_SECONDS)
    return IntakeReport.model_validate(answer)
