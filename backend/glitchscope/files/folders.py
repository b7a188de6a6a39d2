"""Keep the paths that come through the API inside the server's data folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from glitchscope.files.errors import UnreadableError, reading

UPLOADS = "uploads"  # in the home


@dataclass(frozen=True)
class Folders:
    """Where files may be read: under `roots` or, for the command line, anywhere if it is None."""

    roots: tuple[Path, ...] | None = None

    @classmethod
    def of(cls, roots: Sequence[str | Path] | None) -> "Folders":
        if roots is None:
            return cls()
        return cls(tuple(Path(root).expanduser().resolve() for root in roots if root))

    @classmethod
    def configured(cls, data_folders: str, home: Path | None = None) -> "Folders":
        """Return the folders of `Settings.data_folders` and, given the `home`, its uploads."""
        return cls.of([*data_folders.split(os.pathsep), home / UPLOADS if home else ""])

    def allows(self, path: Path) -> bool:
        if self.roots is None:
            return True
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(root) for root in self.roots)

    def check(self, text: str | Path) -> Path:
        """Return a path, or refuse it in the same words whether or not anything is there."""
        name = str(text)
        if "://" in name:
            raise UnreadableError(name, "is a URL; only files on this machine are read")
        if "\0" in name or (self.roots is not None and not name.isprintable()):
            raise UnreadableError(ascii(name), "is not a path")
        path = Path(name)
        with reading(name):
            if self.roots is not None and not (path.is_absolute() and self.allows(path)):
                raise UnreadableError(
                    name, "is outside the data folders (GLITCHSCOPE_DATA_FOLDERS)"
                )
        return path

    def walk(self, folder: Path) -> Iterator[Path | UnreadableError]:
        """Yield the files under a folder, through links and once each, but for hidden ones.

        A folder that may not be entered is an error. Each file has yet to pass `check`.
        """
        seen, left = {folder.resolve()}, [folder]
        while left:
            here = left.pop()
            try:
                with reading(here), os.scandir(self.check(here)) as entries:
                    listed = sorted((entry.name, entry.is_dir()) for entry in entries)
            except UnreadableError as error:
                yield error
                continue
            for name, is_folder in listed:
                if name.startswith("."):
                    continue
                if not is_folder:
                    yield here / name
                elif (real := (here / name).resolve()) not in seen:
                    seen.add(real)
                    left.append(here / name)


ANYWHERE, NOWHERE = Folders(), Folders(())
