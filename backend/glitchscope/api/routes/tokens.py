"""Your own API tokens."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Select, select

from glitchscope.api.dependencies import Id, SessionDep
from glitchscope.api.identity import User, UserDep, needs
from glitchscope.catalog import accounts
from glitchscope.catalog.service_tables import Account, Credential
from glitchscope.errors import ConflictError, NotFoundError

router = APIRouter(tags=["access"])


class TokenRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    name: str = Field(
        min_length=1, max_length=100, pattern=r"^[^\x00]*$", description="What it is for."
    )
    days: int | None = Field(None, ge=1, le=3650, description="If empty, it never expires.")


class Token(BaseModel):
    model_config = ConfigDict(from_attributes=True)
    id: int
    name: str
    created: float = Field(description="Unix time.")
    expires: float | None


class NewToken(Token):
    secret: str = Field(description="Shown only now. Send it as `Authorization: Bearer SECRET`.")


class Tokens(BaseModel):
    items: list[Token]


@router.get("/tokens")
def list_tokens(session: SessionDep, user: UserDep) -> Tokens:
    """List your tokens."""
    return Tokens(items=[Token.model_validate(row) for row in session.scalars(_theirs(user))])


@router.post("/tokens", status_code=201, **needs("viewer"))
def create_token(session: SessionDep, user: UserDep, body: TokenRequest) -> NewToken:
    """Make a token for scripts. It acts as you, with whatever role you have when it is used."""
    if user.name is None:
        raise ConflictError("No one signs in to this server, so scripts need no token.")
    token, secret = accounts.issue(
        session, accounts.named(session, user.name), body.name, body.days
    )
    answer = NewToken(**Token.model_validate(token).model_dump(), secret=secret)
    session.commit()
    return answer


@router.delete("/tokens/{token_id}", status_code=204, **needs("viewer"))
def revoke_token(session: SessionDep, user: UserDep, token_id: Id) -> None:
    """Stop one of your tokens from working."""
    token = session.scalar(_theirs(user).where(Credential.id == token_id))
    if token is None:
        raise NotFoundError(f"You have no token {token_id}.")
    session.delete(token)
    session.commit()


def _theirs(user: User) -> Select[Credential]:
    tokens = select(Credential).join(Account).where(Credential.name.is_not(None))
    return tokens.where(Account.name == user.name).order_by(Credential.id)
