"""Keep the server, which has no login, to the people on its own machine."""

import ipaddress
import re

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class LoopbackOnly:
    """Refuse a foreign Host (DNS rebinding) or Origin (another site's script or form)."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", ""), headers.get("origin")
            local = is_loopback(re.sub(r":\d+$", "", host))
            if not local or origin not in (None, f"http://{host}"):
                detail = "This server answers only its own page and scripts on its own machine."
                app = JSONResponse({"detail": detail}, 403)
        await app(scope, receive, send)
