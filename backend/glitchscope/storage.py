"""Room on the home folder's disk."""

import errno
import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from glitchscope.errors import UserError

RESERVE_BYTES = 2_000_000
_FULL = (errno.ENOSPC, errno.EDQUOT)


def check_space(folder: Path, needed: float) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise UserError(
            f"The disk of {folder} has {free / 1e6:,.0f} MB free, and this needs about "
            f"{needed / 1e6:,.0f} MB. Free some space, then try again or resume the job."
        )


def has_no_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < RESERVE_BYTES


def full_disk(home: Path) -> str:
    return f"The disk of {home}, or of the database, is full. Free some space, then resume the job."


def is_full(error: BaseException) -> bool:
    """Whether an error from a file, SQLite or PostgreSQL says that there is no room."""
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "errno", None) in _FULL
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(cause, "sqlstate", None) == "53100"
    )


def keep_reserve(home: Path) -> None:
    """Set some room aside, so that a job that fills the disk can still record that it failed."""
    file = _reserve(home)
    if not file.exists():
        with suppress(OSError):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed away


def spend_reserve(home: Path) -> None:
    _reserve(home).unlink(missing_ok=True)


def _reserve(home: Path) -> Path:
    return home / "cache" / "reserve"
