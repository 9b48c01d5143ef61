"""Refuses a new campus.toml that would take air from coming classes without saying so.

A closed day in a term, a recess and a day that newly `follows` another say so. To withdraw the
time zone or a term's days frees nothing, since that casts a doubt. But the settings from before are
then kept: the classes of those days keep their air, and whatever ends the doubt is judged by them.
"""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, days_from, start_of
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.wording import full_day


def settings_to_keep(before: Timetable, new: CampusSettings) -> CampusSettings | None:
    """The earlier settings, if the new ones take coming classes off the calendar."""
    for old in _earlier(before, new):
        if not new.timezone or any(_left_terms(old, new, day) for day in _coming_year(old)):
            return old
    return None


def refuse_unexplained_losses(before: Timetable, after: Timetable) -> None:
    """`after` has the same sources under other settings."""
    new, room_ids = after.campus, before.rooms.keys() & after.rooms.keys()
    for old in _earlier(before, new) if new.timezone else ():
        was = replace(before, campus=old)
        for day in _coming_year(old):
            why = _why_classes_may_go(old, new, day)
            if why and any(_listed(was, i, day) - _listed(after, i, day) for i in room_ids):
                raise BadInput(
                    f"campus.toml {why}, so what is listed for {full_day(day)} would lose its "
                    "air. If that is right, run `roomcast import --force --campus FILE` by itself."
                )


def _earlier(timetable: Timetable, new: CampusSettings) -> list[CampusSettings]:
    both = timetable.kept_settings, timetable.campus
    return [each for each in both if each and each.timezone and each != new]


def _coming_year(campus: CampusSettings) -> Iterator[dt.date]:
    return days_from(campus.today(), campus.today() + 365 * ONE_DAY)


def _left_terms(old: CampusSettings, new: CampusSettings, day: dt.date) -> set[str]:
    return set(old.terms_on(day)) - set(new.terms_on(day))


def _why_classes_may_go(old: CampusSettings, new: CampusSettings, day: dt.date) -> str:
    """Empty where the day is as it was, or will be in doubt."""
    if start_of(day, old.zone) != start_of(day, new.zone):
        return f"changes `timezone` from {old.timezone} to {new.timezone}"
    if not (new.terms_on(day) or new.period_sources(day) or new.is_closed(day)):
        return ""
    if day in old.follows and old.follows[day] != new.follows.get(day):
        return f"changes or drops {day} under [follows]"
    if left := _left_terms(old, new, day):
        return f"changes the dates of {min(left)}"
    return ""


def _listed(timetable: Timetable, room_id: str, day: dt.date) -> set[object]:
    calendar, midnight = timetable.calendar, start_of(day, timetable.campus.zone)
    slots = [each.what.slot for each in calendar.classes_on(room_id, day)]
    slots += (each.what.slot for each in calendar.bookings_on(room_id, day))
    return {(midnight, slot) for slot in slots}
