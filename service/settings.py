"""The service's settings. Each is also a `ROOMCAST_*` variable; a command-line option wins."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from occupancy.errors import BadInput
from occupancy.terminal import DEFAULT_STORE
from service.publishing.settings import PublishingSettings

PREFIX = "ROOMCAST_"


class Settings(BaseSettings, PublishingSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    store: Path = DEFAULT_STORE
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65_535)
    workers: int = Field(1, ge=1, le=64)
    ssl_certfile: FilePath | None = None
    ssl_keyfile: FilePath | None = None
    ssl_keyfile_password: SecretStr = SecretStr("")

    read_key: SecretStr = SecretStr("")
    write_key: SecretStr = SecretStr("")
    read_key_file: FilePath | None = None
    write_key_file: FilePath | None = None

    database_url: SecretStr = SecretStr("")
    database_url_file: FilePath | None = None
    keep_counts_days: int = Field(400, ge=1, le=36_500)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        for name in ("read_key", "write_key", "database_url", "mqtt"):
            if path := getattr(self, f"{name}_file"):
                setattr(self, name, _secret(path))
        if not (self.read_key or is_loopback(self.host)):
            raise ValueError(f"set {PREFIX}READ_KEY to serve on {self.host}, or leave --host out")
        if self.ssl_keyfile and not self.ssl_certfile:
            raise ValueError("--ssl-keyfile needs --ssl-certfile")
        return self


def read_settings(**options: object) -> Settings:
    """The options are put into the environment first, which is how workers inherit them."""
    given = {name: value for name, value in options.items() if value is not None}
    os.environ.update({f"{PREFIX}{name.upper()}": str(value) for name, value in given.items()})
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = "".join(f"{PREFIX}{str(name).upper()}: " for name in first["loc"])
        raise BadInput(f"{where}{first['msg'].removeprefix('Value error, ')}.") from None


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _secret(path: Path) -> SecretStr:
    try:
        key = path.read_text("utf-8-sig").strip()
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    if not key:
        raise ValueError(f"{path} is empty; put the secret in it")
    return SecretStr(key)
