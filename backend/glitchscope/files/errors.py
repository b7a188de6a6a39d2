"""The error that names a file which cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glitchscope.errors import UserError


class UnreadableError(UserError):
    """A file cannot be used. That need not cost the others."""

    def __init__(self, path: str | Path, reason: str) -> None:
        super().__init__(f"{path} {reason}.")
        self.path, self.reason = str(path), reason


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Turn whatever a library raises about a broken file into an error that names it."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        raise UnreadableError(path, "cannot be read (it is not UTF-8 text; save it so)") from error
    except Exception as error:  # each library has errors of its own, with no common base
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise UnreadableError(path, f"cannot be read ({cause})") from error
