"""Open a file that may be gzipped, unless it is past its limit."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from glitchscope.files.errors import UnreadableError

LONGEST_LINE = 2**20


def open_unzipped(path: Path, mode: str = "rb") -> IO[Any]:
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    return cast(IO[Any], opener(path, mode, encoding=None if "b" in mode else "utf-8-sig"))


def check_size(path: Path, most: int, what: str) -> None:
    """Refuse a file of over `most` bytes, counting those of a gzipped one without keeping them."""
    size = path.stat().st_size
    if size <= most < size * 1100:  # deflate packs no tighter than that
        with open_unzipped(path) as file:
            file.seek(most)
            size = most + len(file.read(1))
    if size > most:
        raise UnreadableError(path, f"is too large: {what} may be {most >> 20:,} MB, so split it")


def short_lines(path: Path, text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, LONGEST_LINE), ""):
        if len(line) == LONGEST_LINE:
            raise UnreadableError(path, "has a line of over a million characters")
        yield line
