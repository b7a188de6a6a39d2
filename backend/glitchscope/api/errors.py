"""Every error has one shape: `{"detail": "a sentence"}`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from glitchscope.errors import (
    ConflictError,
    NotFoundError,
    UnavailableError,
    UserError,
    describe_invalid,
)

_STATUS: dict[type[Exception], int] = {
    NotFoundError: 404,
    ConflictError: 409,
    UnavailableError: 503,
}


class Problem(BaseModel):
    detail: str


def handle_errors(app: FastAPI) -> None:
    for kind in (UserError, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError | ValidationError):
        return JSONResponse({"detail": describe_invalid(error.errors())}, 422)
    return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 422))
