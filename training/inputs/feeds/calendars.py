"""Turns an iCalendar's events into their occurrences.

An event that cannot be read spoils no other. It comes back flawed, so that its room is in doubt.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any, NamedTuple

from icalendar import Component, vDDDTypes, vRecur
from icalendar.timezone import tzp
from recurring_ical_events import EventAdapter, Series

from occupancy.campus.moments import ONE_DAY
from training.inputs.events import (
    FOR_EVER,
    LONG_AGO,
    REVERSED,
    DayWindow,
    Event,
    blank_booking,
    check_count,
    flawed,
    keeping_likely_times,
    kind_of,
    timed,
)
from training.inputs.feeds.calendar_text import (
    AS_WRITTEN,
    OWN_ZONE,
    other_text,
    parse_calendars,
    resources,
)
from training.inputs.feeds.recurrence import is_too_dense, never_occurs, with_local_end

_CHANGES = "RECURRENCE-ID"
"""The time of the occurrence that an event stands in place of."""
_REPEATS = ("RRULE", "RDATE", "EXDATE", _CHANGES)
_UNREADABLE = "has a date, time or rule that cannot be read"
_A_YEAR = 366 * ONE_DAY
_MARGIN = 2 * ONE_DAY
"""The library reads a window on each event's own clock, which may be far from the campus's."""


class CalendarEvents(NamedTuple):
    events: list[Event]
    """Those in the window, and some just outside it."""
    total: int
    """Its events on any date. A series counts as one."""


class _Flaw(Exception):
    """Its message completes "A booking ..."."""


def read_calendar(body: bytes, window: DayWindow) -> CalendarEvents:
    events: list[Event] = []
    total = 0
    for calendar in parse_calendars(body):
        own_zone = _own_zone(calendar)
        for series in _all_series(calendar):
            total += 1
            events += (each._replace(row=total) for each in _occurrences(series, window, own_zone))
            check_count(len(events))
    return CalendarEvents(events, total)


def _all_series(calendar: Component) -> Iterator[list[Component]]:
    """Each event, followed by its changed occurrences.

    Some publishers give different events one UID, or list an event once for each of its rooms. So
    an occurrence that is changed in one of those rooms stays as it was in the others.
    """
    by_uid = defaultdict(list)
    for at, component in enumerate(calendar.walk("VEVENT")):
        by_uid[str(component.get("UID", "")) or at].append(component)
    for components in by_uid.values():
        if len(components) == 1:
            yield components
            continue
        changed = _latest([each for each in components if _CHANGES in each], _CHANGES)
        originals = _latest([each for each in components if _CHANGES not in each], "DTSTART")
        places = {_described(each).place for each in originals}
        for original in originals:
            others = places - {_described(original).place, ""}
            yield [original, *(each for each in changed if _described(each).place not in others)]
        if not originals:
            yield changed


def _latest(components: list[Component], time: str) -> list[Component]:
    """Without those that a later SEQUENCE replaces: in their place, or by a cancellation in all."""

    def identity(component: Component) -> tuple[str, str | None]:
        event = _described(component)
        return str(component.get(time)), event.place or (None if event.is_cancelled else "")

    newest = {identity(each): _sequence(each) for each in sorted(components, key=_sequence)}
    return [
        each
        for each, (when, place) in zip(components, map(identity, components), strict=True)
        if _sequence(each)
        >= max(newest[when, place], newest.get((when, None), newest[when, place]))
    ]


def _occurrences(
    series: list[Component], window: DayWindow, own_zone: dt.tzinfo | None
) -> list[Event]:
    first = _described(series[0])
    try:
        if any(each.errors and _has_broken_times(each) for each in series):
            raise _Flaw(_UNREADABLE)
        has_unknown_zone = any(map(_has_unknown_zone, series))
        if own_zone:
            for each in series:
                _follow_zone(each, own_zone)
        if len(series) == 1 and not any(name in series[0] for name in _REPEATS):
            found = [_timed(first, series[0], window)]
        else:
            found = list(_expanded(series, first, window))
    except Exception as error:  # the libraries raise many kinds on a damaged event
        flaw = str(error) if isinstance(error, _Flaw) else _UNREADABLE
        return [_unreadable(each, first, flaw, window) for each in series]
    if has_unknown_zone:
        flaw = "has a time zone that the calendar does not define"
        return [_within_a_day(each, flaw) for each in found]
    return found


def _unreadable(component: Component, first: Event, flaw: str, window: DayWindow) -> Event:
    event = _described(component, first)
    with suppress(Exception):
        start = _time(component, "DTSTART")
        event = keeping_likely_times(timed(event, start, start, window))
    return flawed(event, flaw, *_possible_span(component, window))


def _within_a_day(event: Event, flaw: str) -> Event:
    """An event whose times may be out by up to a day."""
    booking = event.booking
    return flawed(keeping_likely_times(event), flaw, booking.start - ONE_DAY, booking.end + ONE_DAY)


def _expanded(series: list[Component], first: Event, window: DayWindow) -> Iterator[Event]:
    """The occurrences, and a cancelled one for each date that was taken out or moved."""
    original, changed = series[0], [each for each in series if _CHANGES in each]
    reversed_ones = list(filter(_is_reversed, series))
    for each in reversed_ones:  # or else the library would swap its times
        _run_overnight(each, window)
    found: list[Component] = []
    exdates = [] if _CHANGES in original else list(EventAdapter(original).exdates)
    moved = [_time(each, _CHANGES) for each in changed]
    if _CHANGES not in original:
        found += _unchanged(original, changed, exdates, window)
    taken_out = set(map(window.clock, exdates))
    for each, time in zip(changed, moved, strict=True):
        if window.clock(time) not in taken_out or _time(each, "DTSTART") != time:
            found.append(each)
    for component in found:
        event = _timed(_described(component, first) if changed else first, component, window)
        yield _within_a_day(event, REVERSED) if reversed_ones else event
    for time in (*exdates, *moved):
        yield timed(first._replace(is_cancelled=True), time, time, window)


def _unchanged(
    original: Component, changed: list[Component], exdates: list[dt.date], window: DayWindow
) -> Iterator[Component]:
    """A series' occurrences, but for those that are taken out or changed.

    The library would also leave out one whose time on its own clock is such a time in UTC.
    """
    if "RRULE" in original:
        _check_rules(original, window)
    if "RDATE" in original:
        _time_bare_dates(original)
    (bare := copy(original)).pop("EXDATE", None)
    onwards = [each for each in map(EventAdapter, changed) if each.this_and_future]
    times = {*exdates, *(_as_moment(_time(each, _CHANGES)) for each in changed)}
    if not _as_moment(_time(original, "DTSTART")).tzinfo:
        times |= {each.replace(tzinfo=None) for each in times if isinstance(each, dt.datetime)}
    occurrences = Series([EventAdapter(bare), *onwards])
    for each in occurrences.between(window.start - _MARGIN, window.end + _MARGIN):
        component = each.as_component(keep_recurrence_attributes=False)
        start = _as_moment(_time(component, _CHANGES))
        if times.isdisjoint((start, start.replace(tzinfo=None), start.date())):
            yield component


def _as_moment(time: dt.date) -> dt.datetime:
    return time if isinstance(time, dt.datetime) else dt.datetime.combine(time, dt.time())


def _time_bare_dates(component: Component) -> None:
    """Give a further date without a time the event's own, where the library takes midnight."""
    start = _time(component, "DTSTART")
    for each in (each for dates in _each(component, "RDATE") for each in dates.dts):
        if isinstance(start, dt.datetime) and type(each.dt) is dt.date:
            each.dt = dt.datetime.combine(each.dt, start.timetz())


def _own_zone(calendar: Component) -> dt.tzinfo | None:
    """The zone that a calendar says it is kept in. UTC is only what exporters put for none."""
    name = str(calendar.get("X-WR-TIMEZONE", "")).strip()
    is_named = name.removeprefix("Etc/") not in ("", "UTC", "GMT")
    return tzp.timezone(name) if is_named else None


def _follow_zone(component: Component, zone: dt.tzinfo) -> None:
    """Put floating times in the calendar's own zone, and a series in UTC too, as Google means."""
    for name in ("DTSTART", "DTEND"):
        time = _time(component, name) if name in component else None
        if isinstance(time, dt.datetime) and "TZID" not in component[name].params:
            if not time.tzinfo:
                component[name] = vDDDTypes(time.replace(tzinfo=zone))
            elif "RRULE" in component:
                component[name] = vDDDTypes(time.astimezone(zone))


def _check_rules(component: Component, window: DayWindow) -> None:
    start = _time(component, "DTSTART")
    first = dt.datetime.combine(
        start, start.time() if isinstance(start, dt.datetime) else dt.time()
    )
    rules = []
    for rule in _each(component, "RRULE"):
        last = min(_last_start(rule, window), window.end + _MARGIN)
        if _last_start(rule, window) < first - _MARGIN:  # a deleted series ends just before it
            raise _Flaw("repeats until a date before its first")
        if is_too_dense(rule, first, last):
            raise _Flaw("repeats too often to be a room's booking")
        if not never_occurs(rule, first):
            rules.append(with_local_end(rule, start))
    component["RRULE"] = rules


def _last_start(rule: vRecur, window: DayWindow) -> dt.datetime:
    if "UNTIL" not in rule:
        return FOR_EVER
    until = rule["UNTIL"][0]
    return window.clock(until) + (dt.timedelta(0) if isinstance(until, dt.datetime) else ONE_DAY)


def _described(component: Component, original: Event | None = None) -> Event:
    """An event without its times. A changed occurrence that names no place keeps its series'."""
    rooms = [str(each.params.get("CN", "")) for each in _each(component, "ATTENDEE")]
    place = "; ".join([*map(str, _each(component, "LOCATION")), *rooms]).strip()
    categories = [str(word) for each in _each(component, "CATEGORIES") for word in _words(each)]
    return Event(
        place=place or (original.place if original else ""),
        booking=blank_booking(next((k for k in map(kind_of, categories) if k != "event"), "event")),
        key=str(component.get("UID", "")),
        is_cancelled=str(component.get("STATUS", "")).upper() == "CANCELLED",
        mentions=partial(other_text, component.get(AS_WRITTEN, b"")),
        resources=resources(component.get(AS_WRITTEN, b"")),
    )


def _timed(event: Event, component: Component, window: DayWindow) -> Event:
    adapter = EventAdapter(component)
    return timed(event, _earliest_reading(adapter.raw_start, window), adapter.raw_end, window)


def _earliest_reading(start: dt.date, window: DayWindow) -> dt.date:
    """The start on the campus's clock, if its zone is like `EST` and may mean summer time."""
    if not isinstance(start, dt.datetime) or start.dst():
        return start
    if (name := str(start.tzinfo)) not in ("EST", "MST") and OWN_ZONE not in name:
        return start
    local = start.replace(tzinfo=window.zone)
    return local if start - local == local.dst() else start


def _possible_span(component: Component, window: DayWindow) -> tuple[dt.datetime, dt.datetime]:
    """The times between which a flawed event lies, as far as they can be read."""
    start, end = LONG_AGO, FOR_EVER
    with suppress(Exception):
        start = window.clock(_time(component, "DTSTART"))
        unread = {name for name, _ in component.errors}
        if "RDATE" not in component and unread.isdisjoint((None, "RRULE", "RDATE")):
            rules = _each(component, "RRULE")
            lasts = (_last_start(rule, window) for rule in rules)
            last_start = max([start, *(at if at >= start else start + _A_YEAR for at in lasts)])
            end = last_start + ONE_DAY
            end = max(end, last_start + (window.clock(EventAdapter(component).raw_end) - start))
    return start, end


def _has_broken_times(component: Component) -> bool:
    """Whether an unparsed line may have held a time. One that has no name may have been any."""
    return any(name not in ("CATEGORIES", "SEQUENCE") for name, _ in component.errors)


def _has_unknown_zone(component: Component) -> bool:
    start = _time(component, "DTSTART")
    is_floating = isinstance(start, dt.datetime) and not start.tzinfo
    return is_floating and "TZID" in component["DTSTART"].params


def _is_reversed(component: Component) -> bool:
    adapter = EventAdapter(component)
    return type(adapter.raw_start) is type(adapter.start) and adapter.start < adapter.raw_start


def _run_overnight(component: Component, window: DayWindow) -> None:
    """End an event when the clock next shows the time of its end."""
    adapter = EventAdapter(component)
    length = (window.clock(adapter.raw_end) - window.clock(adapter.raw_start)) % ONE_DAY
    component.pop("DTEND", None)
    component["DURATION"] = vDDDTypes(length)


def _time(component: Component, name: str) -> dt.date:
    time = getattr(component[name], "dt", None)
    if not isinstance(time, dt.date):
        raise _Flaw(_UNREADABLE)
    return time


def _sequence(component: Component) -> int:
    sequence = component.get("SEQUENCE", 0)
    return sequence if isinstance(sequence, int) else 0


def _words(categories: Any) -> list[Any]:
    return list(getattr(categories, "cats", ()))


def _each(component: Component, name: str) -> list[Any]:
    """The values of a property, which may be given several times."""
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]
