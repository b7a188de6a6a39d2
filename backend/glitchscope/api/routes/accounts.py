"""Accounts, for admins."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select

from glitchscope.api.dependencies import Id, SessionDep
from glitchscope.api.identity import Role, needs
from glitchscope.catalog import accounts
from glitchscope.catalog.service_tables import Account
from glitchscope.errors import NotFoundError

router = APIRouter(tags=["access"])

_PASSWORD = f"At least {accounts.SHORTEST_PASSWORD} characters."


class AccountRecord(BaseModel):
    id: int
    name: str
    role: Role
    disabled: bool
    has_password: bool = Field(description="If not, they come through the proxy or with a token.")
    created: float = Field(description="Unix time.")


class Accounts(BaseModel):
    items: list[AccountRecord]


class NewAccount(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: str = Field(max_length=accounts.LONGEST_NAME, description="It is kept in lower case.")
    role: Role
    password: str | None = Field(None, max_length=1000, description=_PASSWORD)


class AccountChange(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")
    role: Role | None = None
    disabled: bool | None = Field(None, description="Disabling ends its sessions and tokens.")
    password: str | None = Field(None, max_length=1000, description=_PASSWORD)


@router.get("/accounts", **needs("admin"))
def list_accounts(session: SessionDep) -> Accounts:
    rows = session.scalars(select(Account).order_by(Account.name))
    return Accounts(items=[_record(account) for account in rows])


@router.post("/accounts", status_code=201, **needs("admin"))
def create_account(session: SessionDep, body: NewAccount) -> AccountRecord:
    record = _record(accounts.add(session, body.name, body.role, body.password))
    session.commit()
    return record


@router.patch("/accounts/{account_id}", **needs("admin"))
def change_account(session: SessionDep, account_id: Id, body: AccountChange) -> AccountRecord:
    """Accounts are disabled, never deleted, so that a name on a label always means one person."""
    account = session.get(Account, account_id)
    if account is None:
        raise NotFoundError(f"There is no account {account_id}.")
    accounts.change(session, account, body.role, body.disabled, body.password)
    session.commit()
    return _record(account)


def _record(account: Account) -> AccountRecord:
    return AccountRecord(
        id=account.id,
        name=account.name,
        role=account.role,
        disabled=account.disabled,
        has_password=account.password is not None,
        created=account.created,
    )
