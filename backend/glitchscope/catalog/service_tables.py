"""The tables of a shared service: who may use it, and which workers it has."""

from typing import Literal

from sqlalchemy import JSON, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from glitchscope.catalog.clock import Now
from glitchscope.catalog.tables import Base, Row

Role = Literal["viewer", "analyst", "admin"]


class Account(Row):
    __tablename__ = "account"
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role] = mapped_column(String)
    password: Mapped[str | None]  # an Argon2 hash; without one, only tokens and the proxy work
    disabled: Mapped[bool] = mapped_column(default=False)
    created: Mapped[float] = mapped_column(default=Now())


class Credential(Row):
    """An API token or, if it has no `name`, a browser's session."""

    __tablename__ = "credential"
    account_id: Mapped[int] = mapped_column(ForeignKey("account.id"), index=True)
    name: Mapped[str | None]
    digest: Mapped[str] = mapped_column(unique=True)  # SHA-256; the secret itself is not kept
    created: Mapped[float] = mapped_column(default=Now())
    expires: Mapped[float | None]

    account: Mapped[Account] = relationship()


class Worker(Base):
    """What a worker last said of itself."""

    __tablename__ = "worker"
    name: Mapped[str] = mapped_column(primary_key=True)  # its host and process id
    device: Mapped[str | None]  # empty until it has loaded torch
    queues: Mapped[list[str]] = mapped_column(JSON)
    only_job: Mapped[int | None]  # if it belongs to a command that waits on that job
    tasks: Mapped[list[int]]
    version: Mapped[str]
    seen: Mapped[float]
