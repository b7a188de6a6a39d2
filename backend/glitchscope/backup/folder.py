"""A backup is a folder: the catalog as an SQLite file, the files that it names, and a manifest."""

import hashlib
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from glitchscope.errors import UserError

MANIFEST = "backup.json"
_CHUNK = 2**20


class Entry(BaseModel):
    bytes: int
    sha256: str


class Manifest(BaseModel):
    format: Literal[1] = 1
    version: str
    created: str
    home: Path
    files: dict[str, Entry]

    @property
    def bytes(self) -> int:
        return sum(entry.bytes for entry in self.files.values())

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        if not (folder / MANIFEST).is_file():
            raise UserError(f"{folder} is not a finished backup: it has no {MANIFEST}.")
        try:
            manifest = cls.model_validate_json((folder / MANIFEST).read_bytes())
        except ValidationError as error:
            raise UserError(
                f"{folder / MANIFEST} is damaged, or a newer Glitchscope wrote it."
            ) from error
        for name in manifest.files:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise UserError(f"{folder / MANIFEST} names {name}, which is outside the backup.")
        return manifest


def copy_file(source: Path, target: Path) -> Entry:
    """Copy a file safely onto the disk, and describe it."""
    digest = hashlib.sha256()
    with source.open("rb") as reading:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as writing:
            while chunk := reading.read(_CHUNK):
                digest.update(chunk)
                writing.write(chunk)
            writing.flush()
            os.fsync(writing)
            return Entry(bytes=writing.tell(), sha256=digest.hexdigest())
