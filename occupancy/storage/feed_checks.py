"""When each feed last answered, kept in one small file beside the timetable's versions.

A feed that has not changed thus stays fresh without a new version.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.storage.files import replace_file
from occupancy.storage.versions import as_storage_error

FILE = "feeds.json"


@dataclass(frozen=True)
class Validators:
    """What a server needs in order to answer "not modified"."""

    etag: str = ""
    last_modified: str = ""
    address: str = ""
    """A digest of the address that gave them."""
    fetched: int = 0
    """When the whole reply came, in seconds since 1970."""
    context: str = ""
    """A digest of all else that went into the stored source: settings, rooms and dates."""


@dataclass(frozen=True)
class FeedCheck:
    digests: frozenset[str]
    """Those of the source that was confirmed. After a rollback, another is served and ages."""
    synced: int
    today: dt.date
    last_day: dt.date
    validators: Validators = Validators()


FeedChecks = Mapping[str, FeedCheck]
_CHECKS = TypeAdapter(dict[str, FeedCheck])


def read_feed_checks(store_folder: Path) -> dict[str, FeedCheck]:
    """Read the checks. Without them each feed is as old as its last change: the safe side."""
    try:
        return _CHECKS.validate_json((store_folder / FILE).read_bytes())
    except (OSError, ValidationError):
        return {}


def write_feed_checks(store_folder: Path, checks: FeedChecks) -> None:
    """Replace the stored checks. The caller holds the store's lock."""
    with as_storage_error(f"write to {store_folder}"):
        replace_file(store_folder / FILE, _CHECKS.dump_json(dict(checks), indent=1))


def with_feed_checks(timetable: Timetable, checks: FeedChecks) -> Timetable:
    """The timetable with each feed as fresh, and reaching as far, as its last check found.

    If that changes nothing, the same object is returned.
    """
    sources = {name: _checked(each, checks.get(name)) for name, each in timetable.sources.items()}
    if all(sources[name] is each for name, each in timetable.sources.items()):
        return timetable
    return replace(timetable, sources=sources)


def _checked(source: Source, check: FeedCheck | None) -> Source:
    if not (check and source.kind == "feed" and source.days and check.digests == source.digests):
        return source
    days = (source.days[0], check.last_day)
    if (source.synced, source.exported, source.days) == (check.synced, check.today, days):
        return source
    return replace(source, synced=check.synced, exported=check.today, days=days)
