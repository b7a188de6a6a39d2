"""Who you are: signing in and out, and your own password."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from glitchscope.api.dependencies import CatalogDep, SessionDep
from glitchscope.api.identity import ANYONE, COOKIE, Role, UserDep, Via, needs
from glitchscope.catalog import accounts
from glitchscope.catalog.database import Catalog
from glitchscope.catalog.service_tables import Account
from glitchscope.errors import ConflictError

router = APIRouter(tags=["access"])

Password = Annotated[str, Field(max_length=1000)]


class Me(BaseModel):
    name: str | None = Field(description="Empty on a server where no one signs in.")
    role: Role = Field(
        description="A viewer only reads. An analyst also labels and starts jobs. "
        "An admin also manages accounts."
    )
    via: Via = Field(
        description="`loopback`: there is no sign-in, and so no tokens or password. "
        "Only a user who came by `password` can sign out."
    )


class SignIn(BaseModel):
    name: str = Field(max_length=accounts.LONGEST_NAME)
    password: Password


class NewPassword(BaseModel):
    current: Password
    new: Password = Field(description=f"At least {accounts.SHORTEST_PASSWORD} characters.")


@router.get("/me")
async def get_me(user: UserDep) -> Me:
    """Say who you are. The answer is 401 if you must sign in first."""
    return Me(name=user.name, role=user.role, via=user.via)


@router.post("/session", **ANYONE)
async def sign_in(request: Request, response: Response, catalog: CatalogDep, body: SignIn) -> Me:
    """Sign a browser in for 14 days, with a cookie. Ten wrong passwords in 5 minutes give 429."""
    account = await request.app.state.passwords.check(request, body.name, body.password)
    if account is None:
        raise HTTPException(401, "The name or the password is wrong.")
    _set_cookie(request, response, await run_in_threadpool(_open_session, catalog, account))
    return Me(name=account.name, role=account.role, via="password")


@router.delete("/session", status_code=204, **needs("viewer"))
def sign_out(request: Request, response: Response, session: SessionDep) -> None:
    """End this browser's session."""
    accounts.revoke(session, request.cookies.get(COOKIE, ""))
    session.commit()
    response.delete_cookie(COOKIE)


@router.put("/me/password", status_code=204, **needs("viewer"))
async def change_password(
    request: Request, response: Response, catalog: CatalogDep, user: UserDep, body: NewPassword
) -> None:
    """Change your password. It signs out your other browsers; tokens keep working."""
    if user.name is None:
        raise ConflictError("No one signs in to this server, so you have no password.")
    account = await request.app.state.passwords.check(request, user.name, body.current)
    if account is None:
        raise HTTPException(403, "The current password is wrong.")
    secret = await run_in_threadpool(_open_session, catalog, account, body.new)
    _set_cookie(request, response, secret)


def _open_session(catalog: Catalog, account: Account, new_password: str | None = None) -> str:
    with catalog.session.begin() as session:
        account = session.get_one(Account, account.id)
        if new_password is not None:
            accounts.change(session, account, password=new_password)
        return accounts.issue(session, account, None, accounts.SESSION_DAYS)[1]


def _set_cookie(request: Request, response: Response, secret: str) -> None:
    schemes = (request.headers.get(name, "") for name in ("origin", "x-forwarded-proto"))
    response.set_cookie(
        COOKIE,
        secret,
        max_age=accounts.SESSION_DAYS * accounts.DAY,
        httponly=True,
        samesite="lax",
        secure=any(scheme.startswith("https") for scheme in schemes),
    )
