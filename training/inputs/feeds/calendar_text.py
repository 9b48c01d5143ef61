"""Parses iCalendar text, keeping only what says when and where."""

import re
import threading
from codecs import BOM_UTF8

import icalendar
from icalendar.timezone import tzp

from training.inputs.events import MAX_EVENTS, FeedError

AS_WRITTEN = "X-AS-WRITTEN"
OWN_ZONE = "own-"
_MAX_MENTION = 2000

_FOLD = re.compile(rb"\n[ \t]")
_NEEDED_LINE = re.compile(
    rb"^(?:(?:BEGIN|END|UID|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|SEQUENCE"
    rb"|STATUS|LOCATION|CATEGORIES|TZID|TZNAME|TZOFFSETFROM|TZOFFSETTO|X-WR-TIMEZONE) *[;:]"
    rb"|R(?:RULE|DATE) "
    rb'|ATTENDEE;.*CUTYPE="?(?:ROOM|RESOURCE))[^\r\n]*',
    re.IGNORECASE | re.MULTILINE,
)
_EVENT = re.compile(rb"\nBEGIN:VEVENT", re.IGNORECASE)
_OTHER_TEXT = re.compile(
    rb"(?:^(?:SUMMARY|DESCRIPTION|RESOURCES|ORGANIZER|ATTENDEE)|LOCATION[\w-]*)[ ;:](.*)",
    re.IGNORECASE | re.MULTILINE,
)
_ZONE = re.compile(rb"\nBEGIN:VTIMEZONE\n(?:(?!BEGIN:V|END:V).*\n)*", re.IGNORECASE)
_ZONE_NAME = re.compile(rb'(\nTZID:)(.*)|(;TZID=)("[^"\n]*"|[^;:"\n]*)', re.IGNORECASE)
_PARSING = threading.Lock()
"""The library remembers each VTIMEZONE by its name, which another calendar may reuse."""
_RESOURCES = re.compile(rb"\n(?:RESOURCES|X-MICROSOFT-LOCATIONS)[;:](.*)")


def parse_calendars(body: bytes) -> list[icalendar.Component]:
    """The calendars in a reply or a file. Raises `FeedError` if it is not whole iCalendar text.

    Titles, descriptions and people are never parsed, so not even an error can hold one. Each event
    only keeps its own bytes, under `AS_WRITTEN`.
    """
    text = unfolded(body)
    needed = map(bytes.rstrip, _NEEDED_LINE.findall(_with_own_zones_named(text)))
    lines = [line for line in needed if line.partition(b":")[1:] != (b":", b"")]  # not `RRULE:`
    if not lines or lines[0].upper() != b"BEGIN:VCALENDAR":
        if text.startswith(b"<"):
            raise FeedError(
                "it is a web page, such as a sign-in page. Use the calendar's address for "
                "subscribers, which often ends in .ics"
            )
        raise FeedError("it is not iCalendar text in UTF-8" if text else "it is empty")
    if lines[-1].upper() != b"END:VCALENDAR":
        raise FeedError("it is cut short: END:VCALENDAR is missing")
    marks = [line.upper() for line in lines if line[-7:].upper() == b":VEVENT"]
    if len(marks) > 2 * MAX_EVENTS:
        raise FeedError(f"it has over {MAX_EVENTS:,} events. Split it into several")
    try:
        content = b"\r\n".join(lines).decode(errors="replace")
        with _PARSING:
            tzp.use_zoneinfo()
            calendars = icalendar.Calendar.from_ical(content, multiple=True)
    except Exception:  # a damaged file can raise nearly anything
        raise FeedError("it is damaged: a line outside its events cannot be read") from None
    events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
    if not calendars or marks != [b"BEGIN:VEVENT", b"END:VEVENT"] * len(events):
        raise FeedError("it is damaged: its BEGIN and END lines do not pair up")
    for event, own in zip(events, _EVENT.split(text)[1:], strict=False):
        event[AS_WRITTEN] = own
    return list(calendars)


def unfolded(body: bytes) -> bytes:
    return _FOLD.sub(b"", b"\n".join(body.removeprefix(BOM_UTF8).lstrip().splitlines()))


def _with_own_zones_named(text: bytes) -> bytes:
    """With a new name for each zone that it defines, unless that is UTC or has a region's name.

    The library would take `EST` for the zone of that name, whatever its rules, and cannot look up
    the empty name that Exchange gives.
    """
    with_rules = (each for each in _ZONE.findall(text) if b"\nTZOFFSETTO" in each.upper())
    names = {found[2].strip() for each in with_rules if (found := _ZONE_NAME.search(each))}
    own = {name for name in names if b"/" not in name and b" " not in name} - {b"UTC"}

    def renamed(found: re.Match[bytes]) -> bytes:
        name = (found[2] or found[4] or b"").strip(b'" ')
        return (found[1] or found[3]) + OWN_ZONE.encode() + name if name in own else found[0]

    return _ZONE_NAME.sub(renamed, text) if own else text


def other_text(event: bytes) -> str:
    """An event's title, description and the like, which may name its room."""
    return _plain(_OTHER_TEXT.findall(event))


def resources(event: bytes) -> str:
    return _plain(found) if (found := _RESOURCES.findall(event)) else ""


def _plain(lines: list[bytes]) -> str:
    text = " ; ".join(each[:_MAX_MENTION].decode(errors="replace") for each in lines)
    return re.sub(r'\\[nN]|[\\":=]', " ", text)
