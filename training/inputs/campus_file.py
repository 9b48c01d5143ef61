"""Reads campus.toml."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from occupancy.campus.directory import did_you_mean
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.policy import PlacePolicy
from occupancy.errors import BadInput
from training.inputs.events import FeedError
from training.inputs.feeds.kinds import feed_of

MAX_BYTES = 1_000_000
MIN_CFM_A_PERSON = 3
"""Under any of the standard's rates, and over any of them with its point slipped."""
_SECRET = re.compile(
    r"private|secret|(token|key|auth|pass|pwd|sig|code|hash|[?&]k)\w*="
    r"|[0-9a-f]{8}-[0-9a-f]{4}-|(?=[a-z]*\d+[a-z]+\d)[a-z0-9]{12}|[a-z0-9]{24}",
    re.IGNORECASE,
)
"""In a path or a query: a word for a secret, or a run of characters that looks drawn by lot."""


def read_campus(path: Path | None) -> CampusSettings:
    """The settings in a file, or the defaults if there is none."""
    if path is None:
        return CampusSettings()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is over 1 MB, so it is not a campus.toml.")
        campus = CampusSettings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise _refusal(path, error) from None
    for name, feed in campus.feeds.items():
        try:
            feed_of(feed)
        except FeedError as error:
            raise BadInput(f"{path}, feeds.{name}.kind: {error}.") from None
        except ValidationError as error:
            raise _refusal(path, error, "feeds", name) from None
    for first, last in campus.closed:
        if why := campus.why_not_a_closure(first, last):
            raise BadInput(
                f"{path}, closed: {first} to {last} looks mistyped, since {why}. Correct its "
                "dates, or the term's."
            )
    for name, period in campus.periods.items():
        if period.no_classes and (why := campus.why_not_a_recess(period)):
            raise BadInput(
                f"{path}, periods.{name}: with `no_classes` it looks mistyped, since {why}. "
                "Correct its dates, or the term's."
            )
    for name, rates in campus.rates.items():
        if rates.cfm_per_person < MIN_CFM_A_PERSON:
            raise BadInput(
                f"{path}, ventilation.{name}: {rates.cfm_per_person:.2g} cfm a person looks "
                f"mistyped. The least is {MIN_CFM_A_PERSON} cfm, or 1.5 L/s."
            )
    urls = {f"feeds.{name}": getattr(each, "url", "") for name, each in campus.feeds.items()}
    urls |= {f"collectors.{name}": each.url for name, each in campus.collectors.items()}
    for name, url in urls.items():
        if _SECRET.search(urlsplit(url)._replace(scheme="", netloc="").geturl()):
            raise BadInput(
                f"{path}, {name}.url: it seems to hold a token, and settings are stored. Put "
                "the address in an environment variable, and name that with url_env."
            )
    return campus


def _refusal(path: Path, error: ValidationError, *table: str) -> BadInput:
    return BadInput("\n".join(f"{path}, {_explain(each, table)}" for each in error.errors()))


def _explain(error: ErrorDetails, table: tuple[str, ...]) -> str:
    parts = (part + 1 if isinstance(part, int) else part for part in (*table, *error["loc"]))
    *tables, name = (str(part) for part in parts if part != "[key]")
    key, is_unknown = ".".join([*tables, name]), error["type"] == "extra_forbidden"
    if is_unknown and tables[:1] == ["policies"]:
        return f"{key}: a policy may give only {', '.join(PlacePolicy.model_fields)}."
    if tables and name in CampusSettings.model_fields and (is_unknown or len(tables) == 1):
        return f"{key}: move `{name}` above the first [table] line."
    if is_unknown:
        known = () if tables else CampusSettings.model_fields
        return f"{key}: there is no such setting.{did_you_mean(name, known)}"
    if error["type"] == "zoneinfo_str":
        return f'{key}: "{error["input"]}" is not a time zone. Name one like "America/New_York".'
    return f"{key}: {error['msg'].removeprefix('Value error, ')}."
