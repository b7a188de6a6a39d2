"""Who is asking, and what a route needs them to be."""

import getpass
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import Depends

Role = Literal["viewer", "analyst", "admin"]


@dataclass(frozen=True)
class User:
    """`name` is empty on loopback, where no one signs in."""

    name: str | None
    role: Role

    def author(self, given: str | None = None) -> str:
        """Return whose a change is. Only someone who is not signed in can say so themselves."""
        return self.name or given or getpass.getuser()


def needs(role: Role) -> dict[str, Any]:
    """Route options that replace the usual rule: a viewer for GET, and otherwise an analyst."""
    return {"openapi_extra": {"x-role": role}}


async def _user() -> User:
    return User(None, "admin")


UserDep = Annotated[User, Depends(_user)]
