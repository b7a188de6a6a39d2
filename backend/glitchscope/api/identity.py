"""Who is asking, and what a route needs them to be."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from fastapi import Depends, HTTPException, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from glitchscope.catalog import accounts
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.service_tables import Account, Role
from glitchscope.errors import ConflictError
from glitchscope.processes import local_user

__all__ = ["Role", "User", "UserDep", "needs"]

Via = Literal["loopback", "password", "token", "proxy"]
ROLES: tuple[Role, ...] = get_args(Role)
COOKIE = "glitchscope_session"
PROXY_SECRET_HEADER = "X-Proxy-Secret"
ANYONE: dict[str, Any] = {"openapi_extra": {"x-role": "anyone"}}


@dataclass(frozen=True)
class User:
    """`name` is empty on loopback, where no one signs in."""

    name: str | None
    role: Role
    via: Via = "loopback"

    def author(self, given: str | None = None) -> str:
        """Return whose a change is. Only someone who is not signed in can say so themselves."""
        return self.name or given or local_user()


def needs(role: Role) -> dict[str, Any]:
    """Route options that replace the usual rule: a viewer for GET, and otherwise an analyst."""
    return {"openapi_extra": {"x-role": role}}


def identify(catalog: Catalog, request: Request) -> User | None:
    """Return whom a request's token, proxy or cookie vouches for, in that order."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else ""
    via: Via
    if bearer.startswith(accounts.PREFIX):  # any other is meant for a proxy in front
        via, account = "token", _holder(catalog, bearer)
    elif name := _proxy_user(catalog, request):
        via, account = "proxy", _proxy_account(catalog, name)
    else:
        via, account = "password", _holder(catalog, request.cookies.get(COOKIE))
    return User(account.name, account.role, via) if account and not account.disabled else None


def credentials(catalog: Catalog, request: Request) -> tuple[str, ...]:
    """Return all that `identify` reads of a request."""
    names = ("authorization", "cookie", PROXY_SECRET_HEADER, catalog.settings.proxy_user_header)
    return tuple("\n".join(request.headers.getlist(name)) for name in names)


def _holder(catalog: Catalog, secret: str | None) -> Account | None:
    if not secret:
        return None
    with catalog.session() as session:
        return accounts.holder(session, secret)


def _proxy_user(catalog: Catalog, request: Request) -> str | None:
    secret = catalog.settings.proxy_secret
    given = request.headers.get(PROXY_SECRET_HEADER, "").encode("latin-1")
    # Two names mean that the proxy added its own without removing the client's.
    names = request.headers.getlist(catalog.settings.proxy_user_header)
    if not (secret and secrets.compare_digest(given, secret.encode()) and len(names) == 1):
        return None
    name = names[0].encode("latin-1").decode()
    return None if name == "(null)" else name  # what Apache sends for no one


def _proxy_account(catalog: Catalog, name: str) -> Account:
    # A newcomer's first requests arrive together, and only one of them makes the account.
    with suppress(ConflictError), catalog.session.begin() as session:
        role = catalog.settings.proxy_role
        return accounts.find(session, name) or accounts.add(session, name, role)
    with catalog.session() as session:
        return accounts.named(session, name)


def stranger() -> HTTPException:
    detail = "Sign in, or send an API token as `Authorization: Bearer TOKEN`."
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def authorise(request: HTTPConnection) -> None:
    """Refuse a request, once it has been routed, unless its user may use that route."""
    options = getattr(request.scope.get("route"), "openapi_extra", None) or {}
    reads = request.scope["method"] in ("GET", "HEAD")
    needed = options.get("x-role", "viewer" if reads else "analyst")
    user: User | None = request.state.user
    if needed == "anyone":
        return
    if user is None:
        raise stranger()
    if ROLES.index(user.role) < ROLES.index(needed):
        detail = f"That needs the role {needed}, and yours is {user.role}. An admin can change it."
        raise HTTPException(403, detail)


class _Guard(HTTPBearer):
    async def __call__(self, request: HTTPConnection) -> None:
        authorise(request)


# On every route. It also tells OpenAPI, and so generated clients, about tokens.
GUARD = Depends(_Guard(scheme_name="token", description="Not needed where no one signs in."))


async def _user(request: Request) -> User:
    user: User = request.state.user
    return user


UserDep = Annotated[User, Depends(_user)]
