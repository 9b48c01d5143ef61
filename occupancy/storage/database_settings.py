"""Where the database is and how long it keeps readings, for the service and the commands alike."""

from pathlib import Path
from typing import Self

from pydantic import Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from occupancy.errors import BadInput
from occupancy.storage.store import SQLITE_FILE

PREFIX = "ROOMCAST_"
DEFAULT_KEEP_DAYS = 400
MARKER_FILE = "database.json"


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    database_url: SecretStr = SecretStr("")
    database_url_file: FilePath | None = None
    keep_counts_days: int = Field(DEFAULT_KEEP_DAYS, ge=1, le=36_500)

    @model_validator(mode="after")
    def _read_url_file(self) -> Self:
        if self.database_url_file:
            self.database_url = read_secret(self.database_url_file)
        return self


def read_database_settings() -> DatabaseSettings:
    try:
        return DatabaseSettings()
    except ValidationError as error:
        raise as_bad_input(error) from None


def may_have_database(store: Path) -> bool:
    """Whether a store may have a database. Asking loads no database library."""
    has_files = any((store / name).exists() for name in (SQLITE_FILE, MARKER_FILE))
    return has_files or bool(read_database_settings().database_url)


def as_bad_input(error: ValidationError) -> BadInput:
    """An error that names the first wrong variable, but not its value, which may be a secret."""
    first = error.errors(include_input=False)[0]
    where = "".join(f"{PREFIX}{str(name).upper()}: " for name in first["loc"])
    return BadInput(f"{where}{first['msg'].removeprefix('Value error, ')}.")


def read_secret(path: Path) -> SecretStr:
    try:
        secret = path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    if not secret:
        raise ValueError(f"{path} is empty; put the secret in it")
    return SecretStr(secret)
