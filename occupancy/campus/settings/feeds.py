"""The settings of the calendars that `roomcast sync` fetches."""

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from occupancy.campus.settings.values import Table

DEFAULT_MAX_AGE_HOURS = 24


def web_address(text: str) -> str:
    """An http or https address. `webcal://` stands for `https://`. No error repeats the text."""
    try:
        parts = urlsplit(text.strip())
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        has_host = False
    if not has_host or parts.scheme not in ("http", "https", "webcal", "webcals"):
        raise ValueError("an address begins with https://, http:// or webcal://, and a host")
    return parts._replace(scheme=parts.scheme if "http" in parts.scheme else "https").geturl()


def _public_address(text: str) -> str:
    if "@" in urlsplit(address := web_address(text)).netloc:
        raise ValueError("it would be stored with its password; use username and password_env")
    return address


def _variable_name(text: str) -> str:
    if not text.isidentifier():
        raise ValueError("give the name of an environment variable, not the secret itself")
    return text


VariableName = Annotated[str, AfterValidator(_variable_name)]
PublicAddress = Annotated[str, AfterValidator(_public_address)]
Timeout = Annotated[float, Field(gt=0, le=600)]
"""The seconds for which a server may be silent."""


class _WithoutSecrets(Table):
    """Settings are stored, so they only name the variables that hold secrets."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_secret(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if f"{name}_env" in cls.model_fields and name not in cls.model_fields:
                raise ValueError(f"put the {name} in an environment variable, named by {name}_env")
        return given


class WebSettings(_WithoutSecrets):
    """An address to fetch, and its account."""

    url: PublicAddress = ""
    url_env: VariableName = ""
    username: str = ""
    password_env: VariableName = ""
    timeout_seconds: Timeout = 30

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("give either url, or url_env where the address is a secret")
        if bool(self.username) != bool(self.password_env):
            raise ValueError("username and password_env go together")
        return self


class FeedSettings(_WithoutSecrets):
    """`[feeds.NAME]`: what every kind has. The rest is kept as written, for its kind to read."""

    model_config = ConfigDict(extra="allow")

    kind: str
    complete: bool = False
    """Whether it holds classes, exams and events, all year."""
    max_age_hours: float = Field(DEFAULT_MAX_AGE_HOURS, gt=0, le=24 * 36_500)
    room: str = ""
    """The one room that it is the calendar of."""
