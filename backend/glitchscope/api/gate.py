"""What every request passes before it is routed, and before any of its body is read."""

import logging
import time

from fastapi import HTTPException, Request
from fastapi.params import File
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glitchscope.api.errors import EXPECTED, respond
from glitchscope.api.identity import User, authorise, credentials, identify, stranger
from glitchscope.api.loopback import is_local, is_same_origin
from glitchscope.catalog.database import Catalog

STRANGER_BYTES = 10_000
BODY_BYTES = 20_000_000  # a million ids
UPLOAD_BYTES = 1_100_000_000  # for a route that streams its body, or takes a file
REMEMBER_SECONDS = 5  # for which reads may go on after another process revokes a credential

# The page holds no data, and is where one signs in.
_OPEN = ("/", "/api/v1/health", "/api/v1/session")
_ACCESS = tuple(f"/api/v1/{name}" for name in ("accounts", "me", "session", "tokens"))
_OPEN_FOLDER = "/assets/"

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, catalog: Catalog) -> None:
        self.app, self.catalog = app, catalog
        self._known: dict[tuple[str, ...], User] = {}
        self._forget_at = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, reads = Request(scope), scope["method"] in ("GET", "HEAD")
        try:
            user = request.state.user = await self._admit(request)
        except EXPECTED as error:
            response = await respond(request, error)
            return await response(scope, receive, send)

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
                if not reads and scope["path"].startswith(_ACCESS):
                    self._forget_at = 0.0
                if user and user.name and not reads:
                    status = message["status"]
                    log.info("%s: %s %a %s", user.name, request.method, scope["path"], status)
            await send(message)

        # No GET reads a body, but a file's answer calls `receive` to learn if the client has left.
        return await self.app(scope, receive if reads else _limited(request, receive), answer)

    async def _admit(self, request: Request) -> User | None:
        if not self.catalog.settings.signs_in:
            if not is_local(request.headers):
                raise HTTPException(
                    403,
                    "This server answers only its own page and scripts on its own machine. "
                    "Behind a proxy, start it with GLITCHSCOPE_SIGN_IN=true.",
                )
            return User(None, "admin")
        if not is_same_origin(request.headers):
            raise HTTPException(403, "This server does not answer other sites' pages.")
        path = request.scope["path"]
        if path == "/" or path.startswith(_OPEN_FOLDER):
            return None
        user = await self._identify(request)
        if user is None and path not in _OPEN:
            raise stranger()
        return user

    async def _identify(self, request: Request) -> User | None:
        """A page makes many reads at once, and the look-up would be a third of each one's cost."""
        if time.monotonic() > self._forget_at:
            self._known, self._forget_at = {}, time.monotonic() + REMEMBER_SECONDS
        known, key = self._known, credentials(self.catalog, request)
        if request.method == "GET" and key in known:
            return known[key]
        if user := await run_in_threadpool(identify, self.catalog, request):
            known[key] = user
        return user


def _limited(request: Request, receive: Receive) -> Receive:
    """Wrap `receive`, which FastAPI calls once it knows the route but before its dependencies."""
    size = 0

    async def receive_some() -> Message:
        nonlocal size
        authorise(request)
        limit = _limit(request)
        if int(request.headers.get("content-length", 0)) <= limit:
            message = await receive()
            size += len(message.get("body", b""))
            if size <= limit:
                return message
        raise HTTPException(413, f"The request is too large. The most is {limit / 1e6:g} MB.")

    return receive_some


def _limit(request: Request) -> int:
    if request.state.user is None:
        return STRANGER_BYTES
    body = getattr(request.scope.get("route"), "body_field", None)
    return UPLOAD_BYTES if body is None or isinstance(body.field_info, File) else BODY_BYTES
