"""Who would lose air by a change, found by asking for the answers with it and without it."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fastapi import Request, Response

from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import Directory
from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, index_overrides
from service.answers.rooms import periods_of
from service.console.formats import Formats
from service.console.forms import Values, fingerprint
from service.console.reasons import explained_day
from service.console.rendering import page
from service.state.live import LiveState
from service.state.snapshot_updates import with_overrides_changed

_MAX_ROOM_DAYS = 2000
"""A change that touches more rooms and days is shown by its first days."""
_NOTHING_CFM = 0.5


class Loss(NamedTuple):
    """A stretch of time in which a room would get less air."""

    room_id: str
    start: int
    end: int
    reason: str
    """Why the room gets that air now."""
    before_cfm: float
    after_cfm: float
    has_people: bool


class Lowering(NamedTuple):
    losses: list[Loss]
    """Those of known people first."""
    days: list[dt.date]
    """The days that were looked at."""
    is_harmless: bool
    """Whether it is known to lower nothing, on those days or any other."""

    @property
    def room_ids(self) -> list[str]:
        return sorted({each.room_id for each in self.losses})


def by_override(old: Override | None, new: Override | None, now: int, live: LiveState) -> Lowering:
    """What is lost by putting one override in place of another. Either may be None."""
    before = _as_if_fresh(live.snapshot.planner.timetable, live)
    removed, added = [old] if old else [], [new] if new else []
    directory, both = before.planner.directory, removed + added
    index = with_overrides_changed(before.overrides, removed, added, directory)
    show = Formats.of(before.planner.campus)
    spans = ((show.date(max(each.start, now)), show.date(each.end - 1)) for each in both)
    days = sorted({day for span in spans for day in days_from(*span)})
    room_ids = {room_id for each in both for room_id in each.room_ids(directory)}
    lowering = _lowering(before, replace(before, overrides=index), room_ids, days, now)
    return lowering._replace(is_harmless=_only_raises(old, new, now, directory))


def by_timetable(
    timetable: Timetable, room_ids: Iterable[str], now: int, live: LiveState
) -> Lowering:
    """What some rooms would lose if this timetable were served."""
    before, after = (_as_if_fresh(e, live) for e in (live.snapshot.planner.timetable, timetable))
    today = Formats.of(timetable.campus).date(now)
    days = _one_day_of_each_kind(before.planner.campus, timetable.campus, today)
    return _lowering(before, after, room_ids, days, now)


def asked_first(
    request: Request, values: Values, question: str, lowering: Lowering, back: str, *notes: str
) -> Response | None:
    """The page that asks; or None if there is nothing to ask, or exactly this is confirmed."""
    lost = dict.fromkeys((each.room_id, each.reason) for each in lowering.losses if each.has_people)
    confirm = fingerprint(question, notes, list(lost))
    if (lowering.is_harmless and not notes) or values.get("confirm") == confirm:
        return None
    shown = {"question": question, "lowering": lowering, "back": back, "notes": notes}
    return page(request, "confirm_lower", values=values, confirm=confirm, **shown)


def _as_if_fresh(timetable: Timetable, live: LiveState) -> Snapshot:
    """A snapshot without readings, faults or staleness, which would hide a loss for a time."""
    planner = Planner(timetable.as_if_fresh(), live.snapshot.planner.model)
    return Snapshot(planner, overrides=index_overrides(live.overrides.values(), planner.directory))


def _only_raises(
    old: Override | None, new: Override | None, now: int, directory: Directory
) -> bool:
    """Whether a change can only raise air. No answer is asked, since a doubt may hide a loss."""
    if not old or old.closed:
        return not (new and new.closed)
    return bool(
        new
        and (new.full_air, new.closed) == (old.full_air, False)
        and old.headcount <= new.headcount
        and new.start <= max(old.start, now)
        and old.end <= new.end
        and set(old.room_ids(directory)) <= set(new.room_ids(directory))
    )


def _one_day_of_each_kind(
    before: CampusSettings, after: CampusSettings, today: dt.date
) -> list[dt.date]:
    """The first of each kind of day in the coming year. Those whose term changes come first."""
    kinds: dict[object, dt.date] = {}
    for day in days_from(today, today + 365 * ONE_DAY):
        terms = before.terms_on(day), after.terms_on(day)
        kinds.setdefault((terms, after.weekday(day), after.is_break(day)), day)
    return sorted(kinds.values(), key=lambda day: before.terms_on(day) == after.terms_on(day))


def _lowering(
    before: Snapshot, after: Snapshot, room_ids: Iterable[str], days: Sequence[dt.date], now: int
) -> Lowering:
    rooms = list(filter(None, map(before.planner.timetable.rooms.get, sorted(room_ids))))
    shown = sorted(days[: max(_MAX_ROOM_DAYS // max(len(rooms), 1), 1)])
    losses = [each for room in rooms for day in shown for each in _losses(room, day, before, after)]
    coming = (each for each in losses if now < each.end)
    losses = sorted(coming, key=lambda each: (not each.has_people, *each[:2]))
    return Lowering(losses, shown, is_harmless=not losses and len(shown) == len(days))


def _losses(room: Room, day: dt.date, before: Snapshot, after: Snapshot) -> Iterator[Loss]:
    if not (then := after.planner.directory.room(room.room_id)):
        return
    periods, found = periods_of(then, day, after), list[Loss]()
    for was in explained_day(room, day, before):
        for period in (each for each in periods if each.start < was.end and was.start < each.end):
            if period.air.cfm < was.air.cfm - _NOTHING_CFM:
                start, end = max(was.start, period.start), min(was.end, period.end)
                facts = was.reason, was.air.cfm, period.air.cfm, was.state in ("class", "booked")
                if found and found[-1].end == start and found[-1][3:] == facts:
                    start = found.pop().start
                found.append(Loss(room.room_id, start, end, *facts))
    yield from found
