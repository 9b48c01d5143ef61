"""The service's settings. Each is also a `ROOMCAST_*` variable; a command-line option wins."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import NoDecode

from occupancy.storage.database_settings import DatabaseSettings, as_bad_input, read_secret
from occupancy.terminal import DEFAULT_STORE


def _names(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return [each.strip() for each in given.split(",") if each.strip()]


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)]
"""A list of names, which a variable gives with commas between them."""


class PublishingSettings(BaseModel):
    """The settings of the BACnet device and the MQTT client."""

    bacnet: str = ""
    """This machine's address with its mask, like 10.0.0.5/24 or 10.0.0.5/24:47809."""
    bacnet_bbmd: str = ""
    """The BBMD to register with, when the controllers are on another subnet."""
    bacnet_device: int = Field(4_047_808, ge=0, le=4_194_302)
    bacnet_vendor_id: int = Field(999, ge=0, le=65_535)
    bacnet_units: Literal["cfm", "ls"] = "cfm"
    bacnet_folder: Path | None = None
    """Where subscriptions are kept across restarts. The store, unless it is read-only."""

    mqtt: SecretStr = SecretStr("")
    mqtt_file: FilePath | None = None
    mqtt_ca_file: FilePath | None = None
    mqtt_prefix: str = Field("roomcast", pattern=r"^[^#+$]+$")
    mqtt_client_id: str = Field("", max_length=128)
    """By default it is made from the prefix."""
    mqtt_topics: Literal["all", "json"] = "all"
    """`json` leaves out the topics that hold a single value."""
    mqtt_max_rate: int | None = Field(None, ge=1, le=100_000)
    """Messages a second. By default 80, or as many more as the campus needs."""
    mqtt_counts: bool = False


class Settings(DatabaseSettings, PublishingSettings):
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

    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_client_secret_file: FilePath | None = None
    oidc_viewers: Names = ()
    oidc_operators: Names = ()
    public_url: str = Field("", pattern="^(https?://.+)?$")
    """The console's address in a browser, if a proxy stands between."""
    notify: SecretStr = SecretStr("")
    notify_file: FilePath | None = None

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _read_secrets(self) -> Self:
        for name in ("read_key", "write_key", "mqtt", "oidc_client_secret", "notify"):
            if path := getattr(self, f"{name}_file"):
                setattr(self, name, read_secret(path))
        if self.ssl_keyfile and not self.ssl_certfile:
            raise ValueError("--ssl-keyfile needs --ssl-certfile")
        sign_in = self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret
        if any((*sign_in, *self.oidc_viewers, *self.oidc_operators)) and not all(sign_in):
            raise ValueError("ROOMCAST_OIDC_ISSUER, _CLIENT_ID and _CLIENT_SECRET go together")
        issuer = urlsplit(self.oidc_issuer)
        if self.oidc_issuer and issuer.scheme != "https" and not is_loopback(issuer.hostname or ""):
            raise ValueError("ROOMCAST_OIDC_ISSUER must begin with https://")
        return self


def read_settings(**options: Any) -> Settings:
    """Read the settings from the command's options, or the environment for any that is None."""
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)
    except ValidationError as error:
        raise as_bad_input(error) from None


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
