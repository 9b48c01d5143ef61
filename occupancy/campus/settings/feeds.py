"""The settings of the calendars that `roomcast sync` fetches."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from occupancy.campus.settings.values import Table

DEFAULT_MAX_AGE_HOURS = 24
_DEFAULT_TIMEOUT_SECONDS = 30
_SLOW_KINDS = {"25live": 60}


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


class WebSettings(Table):
    """An address to fetch. Settings are stored, so they only name the variables with secrets."""

    url: Annotated[str, AfterValidator(_public_address)] = ""
    url_env: VariableName = ""
    username: str = ""
    password_env: VariableName = ""
    timeout_seconds: float | None = Field(None, gt=0, le=600)

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_password(cls, given: Any) -> Any:
        if isinstance(given, dict) and "password" in given:
            raise ValueError("put the password in an environment variable, named by password_env")
        return given

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("give either url, or url_env where the address is a secret")
        if bool(self.username) != bool(self.password_env):
            raise ValueError("username and password_env go together")
        return self

    @property
    def timeout(self) -> float:
        """The seconds for which the server may be silent."""
        return self.timeout_seconds or _DEFAULT_TIMEOUT_SECONDS


class FeedSettings(WebSettings):
    """`[feeds.NAME]`."""

    kind: Literal["25live", "icalendar"]
    complete: bool = False
    """Whether it holds classes, exams and events, all year."""
    max_age_hours: float = Field(DEFAULT_MAX_AGE_HOURS, gt=0, le=24 * 36_500)
    room: str = ""
    """The one room that it is the calendar of."""

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        if self.room and self.kind != "icalendar":
            raise ValueError("room is for an iCalendar feed, since 25Live names its own rooms")
        return self

    @property
    def timeout(self) -> float:
        return self.timeout_seconds or _SLOW_KINDS.get(self.kind, _DEFAULT_TIMEOUT_SECONDS)
