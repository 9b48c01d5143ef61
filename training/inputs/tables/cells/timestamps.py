"""Dates with times, as exports, spreadsheets and building-management systems write them."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from occupancy.arrays import Ints
from occupancy.campus.moments import SECONDS_A_DAY
from training.inputs.tables.cells.dates import (
    DATE,
    EPOCH_DAY,
    SPREADSHEET_DAY_ZERO,
    date_order,
    read_date,
    without_no_day,
)
from training.inputs.tables.cells.times import read_time
from training.inputs.tables.memory import SheetChoices
from training.inputs.tables.questions import Unanswered

UNREADABLE = -1

_EPOCH_NUMBER = re.compile(r"\d{10}(\d{3}|\.\d+)?")
_SPREADSHEET_NUMBER = re.compile(r"[3-6]\d{4}([.,]\d+)?")
# After an offset or a Z, Project Haystack adds the name of a city.
_OFFSET = re.compile(r" ?(?:(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?|(?<=\d)Z)(?: ?\[?[A-Za-z_/]+\]?)?$")
_ZONE_NAME = re.compile(r"(?<=[\d ])(?![AP]M$)(Z|[A-Z]{3,5}|[A-Za-z]+/[A-Za-z_/]+)$")
_ZONED = re.compile(
    r"([^:]*\d:\d\d(?:[\d:.]*| ?[AP]M|:\d\d ?[AP]M)) ?"
    r"(?:Z|UTC|GMT|[ECMP][SD]T|(?<=T\d\d:\d\d)[-+]\d\d:?\d\d"
    r"|(?:\+|(?<=:\d\d:\d\d)-|(?<=\.\d{3})-)\d\d:?\d\d)"
)
"""After a space and a time without seconds, `-11:00` is more likely when a class ends."""
_ISO_OFFSET = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*[-+]\d\d:?\d\d")
_IN_UTC = re.compile(r"(?<![A-Z])(UTC|GMT|Utc|(?<![a-z])(utc|gmt))(?![a-z]| ?[-+] ?\d)")
_SECONDS = re.compile(r"\d:\d\d:(\d\d)")
_HOURS_FROM_UTC = {"Z": 0, "UTC": 0, "GMT": 0}
_NORTH_AMERICAN = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_NORTH_AMERICAN |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class Moments(NamedTuple):
    at: Ints
    """Seconds since 1970, or `UNREADABLE`."""
    faults: dict[int, str]
    """Why, by position."""
    on_campus_clock: bool
    """Whether any was given without an offset or a zone."""


def says_utc(header: str) -> bool:
    return bool(_IN_UTC.search(header))


def without_zone(text: str) -> str:
    """A timestamp without its offset from UTC, or its zone's name."""
    found = _ZONED.fullmatch(text)
    return found[1] if found and DATE.match(text) else text


def campus_clock(
    texts: Sequence[str], zone: dt.tzinfo | None, in_utc: bool, choices: SheetChoices
) -> dict[str, str]:
    """Timestamps that have a zone, and spreadsheets' day numbers, on the campus's clock.

    Without the campus's `zone`, each keeps the clock that it shows.
    """
    moved = [
        text
        for text in texts
        if without_no_day(text) == text
        if without_zone(text) != text
        or _SPREADSHEET_NUMBER.fullmatch(text)
        or _ISO_OFFSET.fullmatch(text)
        or (in_utc and DATE.match(text) and ":" in text)
    ]
    reader, shown = _Reader(date_order(texts, choices) if moved else "", zone or dt.UTC), {}
    for text in moved:
        with suppress(ValueError, OverflowError):  # reading it as a time reports it
            seconds, own = reader.read(text)
            clock = dt.datetime(1970, 1, 1) + dt.timedelta(minutes=round(seconds / 60))
            if zone and (own := own or (dt.UTC if in_utc else None)):
                clock = clock.replace(tzinfo=own).astimezone(zone)
            shown[text] = f"{clock:%Y-%m-%d %H:%M}"
    return shown


def read_moments(
    texts: Sequence[str], header: str, campus_zone: dt.tzinfo, choices: SheetChoices
) -> Moments:
    """Read a column of timestamps as seconds since 1970, or ask in which order its dates are.

    A time with no zone is campus time, unless the header says UTC. Of one that a clock change
    repeats, the first is meant.
    """
    reader, in_utc = _Reader(date_order(texts, choices), campus_zone), says_utc(header)
    if choices.questions:
        raise Unanswered(choices.questions)
    clock, zones, faults = [], [], {}
    for position, text in enumerate(texts):
        try:
            seconds, zone = reader.read(text)
        except ValueError as error:
            seconds, zone, faults[position] = UNREADABLE, dt.UTC, str(error)
        clock.append(seconds)
        zones.append(zone)
    at = np.array(clock, np.int64)
    codes, different = pd.factorize(np.array(zones, object), use_na_sentinel=False)
    on_campus_clock = False
    for code, zone in enumerate(different):
        if not isinstance(zone, dt.tzinfo):
            zone, on_campus_clock = dt.UTC if in_utc else campus_zone, not in_utc
        at[codes == code] = _from_clock(at[codes == code], zone)
    return Moments(at, faults, on_campus_clock)


def _from_clock(clock: Ints, zone: dt.tzinfo) -> Ints:
    first = np.ones(len(clock), bool)
    local = pd.to_datetime(clock, unit="s").tz_localize(zone, first, nonexistent="shift_forward")
    return local.as_unit("s").astype("int64").to_numpy()


class _Reader:
    """Reads timestamps. Their dates and times of day repeat, so each is read only once."""

    def __init__(self, order: str, zone: dt.tzinfo) -> None:
        self._order = order
        self._days: dict[str, int] = {}
        self._times: dict[str, tuple[int, dt.tzinfo | None]] = {}
        self._zones = _named_zones(zone)

    def read(self, text: str) -> tuple[int, dt.tzinfo | None]:
        """Seconds since 1970 on the clock that is shown, and that clock's zone if it is given."""
        if found := DATE.search(text):
            day, time = found[0], text[found.end() :] or text[: found.start()]
            if day not in self._days:
                self._days[day] = (read_date(day, self._order) - EPOCH_DAY) * SECONDS_A_DAY
            if time not in self._times:
                self._times[time] = self._time_and_zone(time.strip(" ,").lstrip("Tt"))
            seconds, zone = self._times[time]
            return self._days[day] + seconds, zone
        if _EPOCH_NUMBER.fullmatch(text):
            return int(text[:10]), dt.UTC
        day, _, time = text.partition(" ")
        if _SPREADSHEET_NUMBER.fullmatch(day):
            days = float(day.replace(",", ".")) + SPREADSHEET_DAY_ZERO.toordinal() - EPOCH_DAY
            if days > 0:
                return round(days * SECONDS_A_DAY) + self._time_and_zone(time)[0], None
        raise ValueError("it is not a date and time, such as 2025-09-08T10:30")

    def _time_and_zone(self, text: str) -> tuple[int, dt.tzinfo | None]:
        zone: dt.tzinfo | None = None
        text = text.removeprefix("00:00:00 ") if text.count(":") > 3 else text  # a date's own
        if found := _OFFSET.search(text):
            offset = dt.timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
            zone = dt.timezone(-offset if found[1] == "-" else offset)
        elif found := _ZONE_NAME.search(text):
            zone = self._zone(found[1])
        time = text[: found.start()].strip() if found else text
        seconds = _SECONDS.search(time)
        return max(read_time(time), 0) * 60 + (int(seconds[1]) if seconds else 0), zone

    def _zone(self, name: str) -> dt.tzinfo:
        try:
            return self._zones.get(name) or ZoneInfo(name)
        except (ZoneInfoNotFoundError, OSError):
            raise ValueError(
                f"{name} is not a name of the campus's time zone; set `timezone`, or export offsets"
            ) from None


def _named_zones(zone: dt.tzinfo) -> dict[str, dt.tzinfo]:
    """Time zones by abbreviation. The campus's own win: CST differs in Chicago and China."""
    hours = _HOURS_FROM_UTC | _NORTH_AMERICAN
    offsets = {name: dt.timedelta(hours=each) for name, each in hours.items()}
    for month in (1, 7):
        clock = dt.datetime(dt.date.today().year, month, 1, tzinfo=zone)
        offsets[clock.tzname() or ""] = clock.utcoffset() or dt.timedelta()
    return {name: dt.timezone(offset) for name, offset in offsets.items()}
