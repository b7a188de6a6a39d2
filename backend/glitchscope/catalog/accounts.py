"""Accounts, and the passwords, sessions and tokens that prove who someone is."""

import hashlib
import secrets
import unicodedata
from functools import cache

from pwdlib import PasswordHash
from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from glitchscope.catalog.clock import Now
from glitchscope.catalog.service_tables import Account, Credential, Role
from glitchscope.catalog.tables import State
from glitchscope.errors import ConflictError, NotFoundError, UserError

SHORTEST_PASSWORD = 12
LONGEST_NAME = 200
SESSION_DAYS = 14
DAY = 86400
PREFIX = "gs_"

_passwords = PasswordHash.recommended()


def find(session: Session, name: str) -> Account | None:
    return session.scalar(select(Account).filter_by(name=spelt(name)))


def named(session: Session, name: str) -> Account:
    if account := find(session, name):
        return account
    raise NotFoundError(f"There is no account {name!r}.")


def add(session: Session, name: str, role: Role, password: str | None = None) -> Account:
    account = Account(name=spelt(name), role=role, password=_hashed(password))
    session.add(account)
    try:
        session.flush()
    except IntegrityError:
        raise ConflictError(f"There is already an account {spelt(name)!r}.") from None
    return account


def change(
    session: Session,
    account: Account,
    role: Role | None = None,
    disabled: bool | None = None,
    password: str | None = None,
) -> None:
    """Change what is given. A new password ends its sessions; disabling ends its tokens too."""
    hashed = _hashed(password)
    session.execute(update(State).values(revision=State.revision))  # one change at a time
    admins = select(Account.id).filter_by(role="admin", disabled=False)
    if (disabled or role not in (None, "admin")) and list(session.scalars(admins)) == [account.id]:
        raise ConflictError(f"{account.name} is the only admin. Make another admin first.")
    account.role, account.password = role or account.role, hashed or account.password
    if disabled is not None:
        account.disabled = disabled
    theirs = delete(Credential).filter_by(account_id=account.id)
    if disabled or hashed:
        session.execute(theirs if disabled else theirs.filter_by(name=None))


def is_password(account: Account | None, password: str) -> bool:
    """It takes as long whether or not there is such an account."""
    known = account.password if account and not account.disabled else None
    return _passwords.verify(_typed(password), known or _decoy()) and known is not None


def issue(
    session: Session, account: Account, name: str | None, days: float | None
) -> tuple[Credential, str]:
    """Make a token or, without a name, a session. Its secret can never be read again."""
    if account.disabled:
        raise ConflictError(f"The account {account.name} is disabled.")
    session.execute(delete(Credential).where(Credential.expires < Now()))
    secret = PREFIX + secrets.token_urlsafe(32)
    expires = None if days is None else Now() + days * DAY
    credential = Credential(account=account, name=name, digest=_digest(secret), expires=expires)
    session.add(credential)
    session.flush()
    return credential, secret


def holder(session: Session, secret: str) -> Account | None:
    """Return whose token or session this is, if it is still good."""
    live = Credential.expires.is_(None) | (Credential.expires > Now())
    query = select(Account).join(Credential).where(Credential.digest == _digest(secret), live)
    return session.scalar(query.where(~Account.disabled))


def revoke(session: Session, secret: str) -> None:
    session.execute(delete(Credential).filter_by(digest=_digest(secret)))


def anyone_can_sign_in(session: Session) -> bool:
    able = Account.password.is_not(None) | Account.id.in_(select(Credential.account_id))
    return session.scalar(select(Account.id).where(able, ~Account.disabled).limit(1)) is not None


def spelt(name: str) -> str:
    """Return the one spelling of a name, however it was typed."""
    plain = unicodedata.normalize("NFKC", name).strip().lower()
    if not (0 < len(plain) <= LONGEST_NAME and plain.isprintable()):
        raise UserError(
            f"An account's name must have 1 to {LONGEST_NAME} printable characters, "
            f"not {name[:LONGEST_NAME]!r}."
        )
    return plain


def _hashed(password: str | None) -> str | None:
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise UserError(f"A password must have at least {SHORTEST_PASSWORD} characters.")
    return None if password is None else _passwords.hash(_typed(password))


def _typed(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


@cache
def _decoy() -> str:
    return _passwords.hash(secrets.token_hex())


def _digest(secret: str) -> str:
    # A secret is 256 random bits, so a fast hash is as safe as a slow one.
    return hashlib.sha256(secret.encode()).hexdigest()
