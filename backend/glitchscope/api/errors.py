"""Every error has one shape: `{"detail": "a sentence"}`."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from glitchscope.errors import (
    ConflictError,
    NotFoundError,
    StaleError,
    UnavailableError,
    UserError,
    describe_invalid,
)
from glitchscope.storage import is_full

EXPECTED = (
    UserError,
    HTTPException,
    RequestValidationError,
    ValidationError,
    UnicodeError,
    exc.DataError,
    exc.IntegrityError,
    exc.OperationalError,
    OSError,
)

log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str
    stale: bool | None = Field(
        None, description="True if the change was refused only because its `revision` is old."
    )


def handle_errors(app: FastAPI) -> None:
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, respond)


async def respond(request: Request, error: Exception) -> JSONResponse:
    status, detail = _explain(request, error)
    # The last resort, `Exception`, is logged by the server.
    if status >= 500 and isinstance(error, EXPECTED):
        cause = getattr(error, "orig", error)
        log.error("%s %a: %s", request.method, request.scope["path"], cause)
    headers: Mapping[str, str] | None = error.headers if isinstance(error, HTTPException) else None
    printable = detail.encode(errors="backslashreplace").decode()
    problem = Problem(detail=printable, stale=isinstance(error, StaleError) or None)
    return JSONResponse(problem.model_dump(exclude_none=True), status, headers)


def _explain(request: Request, error: Exception) -> tuple[int, str]:
    if is_full(error):
        return 503, "The server's disk is full, so nothing was changed. Tell whoever runs it."
    match error:
        case RequestValidationError() | ValidationError():
            return 422, describe_invalid(error.errors())
        case NotFoundError():
            return 404, str(error)
        case ConflictError():
            return 409, str(error)
        case UnavailableError():
            return 503, str(error)
        case UserError():
            return 422, str(error)
        case HTTPException() if error.detail == HTTPStatus(error.status_code).phrase:
            asked = f"{request.method} {request.scope['path']}"
            return error.status_code, f"There is no {asked}. The routes are listed at /docs."
        case HTTPException():
            return error.status_code, f"{str(error.detail).removesuffix('.')}."
        case UnicodeError():
            return 422, "The request holds text that is not valid Unicode."
        case exc.DataError():
            return 422, "The request holds a NUL character, or a number too large to store."
        case exc.IntegrityError():
            return 409, "Someone else changed the same thing just now. Try again."
        case exc.OperationalError():
            return 503, "The database is not answering. Try again in a moment."
        case OSError():
            return 503, f"The server cannot use one of its files: {error.strerror or error}."
    return 500, "Glitchscope failed, through a fault of its own. The server's log says where."
