"""Commands that manage who may use a shared server."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

app = typer.Typer(help="Manage the accounts of a shared server.")

Role = Literal["viewer", "analyst", "admin"]
_ROLES = "A viewer reads, an analyst also labels and starts jobs, an admin also manages accounts."
_PASSWORD = "Ask for a password, or read one from standard input."


@app.command()
def add(
    name: str,
    role: Annotated[Role, typer.Option(help=_ROLES)] = "analyst",
    password: Annotated[bool, typer.Option(help=_PASSWORD)] = True,
) -> None:
    """Add an account. Without a password it is for tokens, or for single sign-on."""
    from glitchscope.catalog import accounts

    secret = _ask_password() if password else None
    with _transaction() as session:
        account = accounts.add(session, name, role, secret)
    typer.echo(f"Added the {role} {account.name}.")


@app.command()
def change(
    name: str,
    role: Annotated[Role | None, typer.Option(help=_ROLES)] = None,
    password: Annotated[bool, typer.Option("--password", help=_PASSWORD)] = False,
    disable: Annotated[
        bool | None, typer.Option("--disable/--enable", help="Disabling ends its tokens too.")
    ] = None,
) -> None:
    """Change an account's role or password, or disable it."""
    from glitchscope.catalog import accounts

    secret = _ask_password() if password else None
    with _transaction() as session:
        accounts.change(session, accounts.named(session, name), role, disable, secret)


@app.command("list")
def list_accounts() -> None:
    """List the accounts and their roles."""
    from sqlalchemy import select

    from glitchscope.catalog.service_tables import Account

    with _transaction() as session:
        for account in session.scalars(select(Account).order_by(Account.name)):
            typer.echo(f"{'disabled' if account.disabled else account.role:<10}{account.name}")


@app.command()
def token(
    name: str,
    purpose: Annotated[str, typer.Option(help="What it is listed as.")] = "command line",
    days: Annotated[
        int | None, typer.Option(min=1, max=3650, help="If not given, it never expires.")
    ] = None,
) -> None:
    """Print a new API token for an account."""
    from glitchscope.catalog import accounts

    with _transaction() as session:
        _, secret = accounts.issue(session, accounts.named(session, name), purpose, days)
    typer.echo(secret)


def _ask_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@contextmanager
def _transaction() -> Iterator["Session"]:
    from glitchscope.catalog.migrate import open_catalog
    from glitchscope.cli.services import read_settings

    with open_catalog(read_settings()).session.begin() as session:
        yield session
