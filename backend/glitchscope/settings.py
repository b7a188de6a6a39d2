"""Settings, read from `GLITCHSCOPE_*` environment variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


def _hard_to_guess(secret: str) -> str:
    if len(secret) < 16:
        raise ValueError("It should have at least 16 characters, as from `openssl rand -hex 16`")
    return secret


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
    sign_in: bool = False  # require it even on loopback
    admin_password: str | None = None  # of the account `admin`, made if there are no accounts
    proxy_secret: Annotated[str, AfterValidator(_hard_to_guess)] | None = None
    proxy_user_header: str = Field("X-Remote-User", pattern=r"^[A-Za-z0-9-]+$")
    proxy_role: Literal["viewer", "analyst"] = "viewer"  # of someone whom the proxy first brings

    @property
    def signs_in(self) -> bool:
        return self.sign_in or self.proxy_secret is not None

    def environment(self) -> dict[str, str]:
        """Return the variables that give a child process these same settings."""
        values = self.model_dump().items()
        return {f"GLITCHSCOPE_{k.upper()}": "" if v is None else str(v) for k, v in values}
