"""What every request that changes labels, families or clusters may say."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from glitchscope.api.identity import User
from glitchscope.catalog.history import Editor
from glitchscope.runs.selection import LARGEST_ID, MOST_IDS, Id

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^\x00]*$")
]
GlitchIds = Annotated[list[Id], Field(min_length=1, max_length=MOST_IDS)]


class Edit(BaseModel):
    author: Text | None = Field(None, description="Counts only where no one signs in.")
    revision: int | None = Field(
        None,
        ge=0,
        le=LARGEST_ID,
        description="The revision that you were looking at, from `/health` or your last event. "
        "If someone has changed the same thing since, the answer is 409 and nothing changes.",
    )

    def by(self, user: User) -> Editor:
        return Editor(user.author(self.author), self.revision)
