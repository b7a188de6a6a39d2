"""Tell a server's own page and scripts from other sites' and other machines'."""

import ipaddress
import re

from starlette.datastructures import Headers


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def is_local(headers: Headers) -> bool:
    """False for a foreign Host (DNS rebinding) or Origin, or a proxy that relays strangers."""
    host = headers.get("host", "")
    return (
        is_loopback(re.sub(r":\d+$", "", host))
        and headers.get("origin") in (None, f"http://{host}")
        and not any(name in headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))
    )


def is_same_origin(headers: Headers) -> bool:
    """False for another site's script or form, which would be sent with the user's cookies."""
    origin = headers.get("origin")
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return True
    # A page cannot forge these headers: to set one, it needs a preflight that is never granted.
    return origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))
