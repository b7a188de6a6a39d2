"""Turn the paths that a user gave into files: search folders, and follow lists of frames."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.folders import Folders
from glitchscope.files.kinds import Kind, kind_of
from glitchscope.files.opening import check_size

MOST_FILES = 500_000
_MOST_LIST_BYTES = 256 * 2**20


class MissingError(UnreadableError):
    """A path that the user gave leads nowhere."""


@dataclass(frozen=True)
class Listed:
    path: Path
    kind: Kind | None
    named: bool  # by the user or in a list, and not just met in a folder


@dataclass
class Listing:
    """Files by their real path, so that each is there once however many ways lead to it."""

    folders: Folders
    files: dict[str, Listed] = field(default_factory=dict)
    skipped: list[UnreadableError] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # in folders, with names of no known kind

    def add_path(self, text: str) -> None:
        try:
            path = self.folders.check(text)
            with reading(path):
                if not path.exists():
                    raise MissingError(path, "does not exist")
                found = self.folders.walk(path) if path.is_dir() else None
        except UnreadableError as error:
            self.skipped.append(error)
            return
        if found is None:
            self._add(path, named=True)
        for item in found or ():
            if isinstance(item, UnreadableError):
                self.skipped.append(item)
            elif kind_of(item.name) is None:
                self.others.append(item.name)
            else:
                self._add(item, named=False)

    def _add(self, file: str | Path, named: bool) -> None:
        try:
            path = self.folders.check(file)
            with reading(path):
                str(path).encode()  # a name that is not text could not be stored
                if not path.is_file():  # opening a pipe would wait for ever
                    raise UnreadableError(path, "is missing, or is not an ordinary file")
                real = os.path.realpath(path)
                seen = self.files.get(real)
                if seen is None or named > seen.named:
                    self.files[real] = Listed(path, kind_of(path.name), named)
                if seen is None and kind_of(path.name) == "list":
                    for entry in _entries(path):
                        self._add(entry, named=True)
        except UnreadableError as error:
            shown = error.path.encode(errors="backslashreplace").decode()
            self.skipped.append(UnreadableError(shown, error.reason))
        if len(self.files) > MOST_FILES:
            raise UserError(f"There are over {MOST_FILES:,} files. Take a part of them at a time.")


def list_files(paths: Sequence[str], folders: Folders) -> Listing:
    listing = Listing(folders)
    for path in paths:
        listing.add_path(path)
    ordered = sorted(listing.files.items(), key=lambda item: item[1].path)
    listing.files = {real: file for real, file in ordered if file.kind != "list"}
    return listing


def _entries(path: Path) -> Iterator[str]:
    """Yield the files in a LAL cache, an FFL, or a plain list of paths.

    gwpy's `read_cache` would open a nested list itself, wherever that is.
    """
    check_size(path, _MOST_LIST_BYTES, "a list of files")
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not lines:
        raise UnreadableError(path, "lists no files")
    for line in lines:
        words = line.split(maxsplit=4)
        if kind_of(words[0]):  # an FFL has the path first, and a cache has it fifth
            name = words[0]
        else:
            name = words[4] if len(words) == 5 and words[2].replace(".", "").isdigit() else line
        url = urlsplit(name)
        if url.scheme == "file":
            name = unquote(url.path)
        yield name if "://" in name else str(path.parent / name)
