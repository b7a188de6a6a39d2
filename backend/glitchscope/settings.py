"""Settings, read from `GLITCHSCOPE_*` environment variables."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GLITCHSCOPE_", env_ignore_empty=True)

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Path(
        "~/.glitchscope"
    )
    database_url: str | None = None
    broker_url: str | None = None
    data_folders: str = ""  # separated as in PATH; the API reads users' files only inside them
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    threads: PositiveInt | None = None
    preload: bool = True  # whether a worker loads its libraries before the first task needs them
    lease_seconds: float = Field(20, ge=1)

    def environment(self) -> dict[str, str]:
        """Return the variables that give a child process these same settings."""
        values = self.model_dump().items()
        return {f"GLITCHSCOPE_{k.upper()}": "" if v is None else str(v) for k, v in values}
