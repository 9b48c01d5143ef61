"""Refuses a new campus.toml that would take air from coming classes without saying so.

A closed day, a recess and a day that `follows` another say so. A day that is merely left outside
every term frees nothing, since it is in doubt.
"""

import datetime as dt

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY, days_from, start_of
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.wording import full_day


def refuse_unexplained_losses(before: Timetable, after: Timetable) -> None:
    """`after` has the same sources under other settings."""
    old, new = before.campus, after.campus
    if not (old.timezone and new.timezone) or old == new:
        return
    for day in days_from(old.today(), old.today() + 365 * ONE_DAY):
        why = _why_classes_may_go(old, new, day)
        for room_id in before.rooms.keys() & after.rooms.keys() if why else ():
            if not _meetings(before, room_id, day) <= _meetings(after, room_id, day):
                raise BadInput(
                    f"campus.toml {why}, so what is listed for {full_day(day)} would lose its "
                    "air. If that is right, run `roomcast import --force --campus FILE` by itself."
                )


def _why_classes_may_go(old: CampusSettings, new: CampusSettings, day: dt.date) -> str:
    if start_of(day, old.zone) != start_of(day, new.zone):
        return f"changes `timezone` from {old.timezone} to {new.timezone}"
    if day in old.follows and day not in new.follows:
        return f"no longer has {day} under [follows]"
    left = set(old.terms_on(day)) - set(new.terms_on(day))
    is_spoken_for = new.terms_on(day) or new.period_sources(day)
    if left and is_spoken_for and not (new.is_closed(day) or new.is_recess(day)):
        return f"changes the dates of {min(left)}"
    return ""


def _meetings(timetable: Timetable, room_id: str, day: dt.date) -> set[object]:
    calendar, midnight = timetable.calendar, start_of(day, timetable.campus.zone)
    slots = [each.what.slot for each in calendar.classes_on(room_id, day)]
    slots += (each.what.slot for each in calendar.bookings_on(room_id, day))
    return {(midnight, slot) for slot in slots}
