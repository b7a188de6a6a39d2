"""Put finished files in place. A failure leaves what was there before."""

import shutil
import stat
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from glitchscope.errors import UserError

Files = Mapping[str, bytes]  # by path inside a folder


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that becomes `path` if the block succeeds."""
    with _reporting(path):
        if path.is_dir():
            raise UserError(f"Cannot write {path}: it is a folder. Give the name of a file.")
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with TemporaryFile() as spool:
                yield spool
                spool.seek(0)
                with path.open("wb") as stream:
                    shutil.copyfileobj(spool, stream)
            return
        target = path.resolve()
        with _staging(target) as staged:
            with staged.open("w+b") as file:
                yield file
            if target.exists():
                shutil.copymode(target, staged)
            staged.replace(target)


def save_files(files: Files, path: Path) -> None:
    """Write a zip if the name says so, and otherwise a folder, whose other files stay."""
    if path.suffix.lower() == ".zip":
        with replacing(path) as file:
            write_zip(file, files, path.stem)
        return
    target = path.resolve()
    with _reporting(path), _staging(target) as staged:
        if target.exists() and not target.is_dir():
            raise UserError(f"Cannot write {path}: it is a file. Give a folder, or a .zip.")
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).touch(_mode(name))
            (staged / name).write_bytes(content)
        for name in files:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(target / name)


def write_zip(file: IO[bytes], files: Files, folder: str) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{folder}/{name}", time.localtime()[:6])
            member.external_attr = (stat.S_IFREG | _mode(name)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def _mode(name: str) -> int:
    return 0o755 if name.endswith(".sh") else 0o644


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """A path beside the target, since only a rename within one file system is atomic."""
    with TemporaryDirectory(prefix=".glitchscope-", dir=target.parent) as folder:
        yield Path(folder) / "unfinished"


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error
