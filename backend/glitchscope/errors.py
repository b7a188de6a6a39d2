"""Errors whose message is meant for the user."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any


class UserError(Exception):
    """Something that the user can put right. It is shown as one line, with no traceback."""


class NotFoundError(UserError):
    """The thing asked for does not exist."""


class ConflictError(UserError):
    """The request does not fit the state that things are in now."""


class StaleError(ConflictError):
    """Someone changed the same thing after the revision that the request gave."""


class UnavailableError(UserError):
    """Something that the request needs, such as a worker, is down. It may work later."""


def describe_invalid(errors: Sequence[Mapping[str, Any]], spell: Callable[[str], str] = str) -> str:
    """Put Pydantic's errors on one line, with field names as `spell` writes them."""
    sentences = []
    for error in errors:
        names = [part for part in error["loc"] if isinstance(part, str)]
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            message = "There is no such parameter"
        elif not isinstance(error["input"], dict | None):
            message += f", not {reprlib.repr(error['input'])}"
        sentences.append(f"{spell(ascii(names[-1])[1:-1])}: {message}." if names else f"{message}.")
    return " ".join(sentences)
