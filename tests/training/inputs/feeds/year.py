"""A year of the synthetic campus, whose only source is a complete 25Live feed."""

import datetime as dt
from dataclasses import replace
from random import Random

from occupancy.campus.moments import days_from
from occupancy.campus.rooms import Room
from occupancy.campus.weekdays import DAYS
from occupancy.forecast.planner import Planner
from occupancy.names import slug
from tests.training.inputs.feeds.campus import NOW, ZONE, Campus, feed
from tests.training.inputs.feeds.servers import TwentyFiveLive, answering, reservation
from training.sample.campus import rooms, sections, terms_until

OUTAGE = range(150, 153)
"""The days of the year on which the feed answers 500."""
DELETED_A_DAY = 0.005
BREAK = dt.timedelta(21)
"""The end of each term has no classes."""


def fallback_share_of_a_year(folder, every_days, buildings):
    """Of the room-hours outside laboratories, each answered from the store as it then was.

    Each sync is trusted for a day past the next. Nobody accepts what is held.
    """
    own_rooms, random = list(rooms(buildings)), Random(0)
    classes = list(_classes(own_rooms))
    in_doubt = in_all = 0
    with TwentyFiveLive(spaces=[f"{room.building} {room.room}" for room in own_rooms]) as live:
        settings = f"complete = true\nmax_age_hours = {24 * (every_days + 1)}"
        campus = Campus(folder, feed(live.url, "25live", more=settings))
        campus.change(lambda stored: replace(stored, rooms=_room_list(own_rooms)))
        for number in range(0, 365, every_days):
            campus.now = (NOW + dt.timedelta(number)).replace(hour=0)
            classes = [each for each in classes if random.random() > DELETED_A_DAY]
            live.reservations = classes
            live.fault = answering(status=500) if number in OUTAGE else None
            campus.sync()
            timetable = campus.timetable
            planner = Planner(timetable, campus.store.served_model(timetable))
            for ahead in range(every_days):
                day = campus.now.date() + dt.timedelta(ahead)
                for room in timetable.rooms.values():
                    periods = planner.day(room.room_id, day).periods
                    for start, end, forecast, *_ in periods * (room.space_type != "laboratory"):
                        in_all += end - start
                        in_doubt += (end - start) * (forecast.basis == "fallback")
    return in_doubt / in_all


def _room_list(own_rooms):
    found = (Room(slug(*room[:2]), *room[:3], space_type=room.space_type) for room in own_rooms)
    return {room.room_id: room for room in found}


def _classes(own_rooms):
    terms = {term.name: term for term in terms_until((NOW + dt.timedelta(400)).date(), 5)}
    meetings = (
        (each, day)
        for room in own_rooms
        for each in sections(room, list(terms.values()), seed=0)
        for day in days_from(terms[each.term].start, terms[each.term].end - BREAK)
        if DAYS[day.weekday()] in each.days
    )
    for number, (each, day) in enumerate(meetings):
        yield reservation(
            number,
            f"{each.building} {each.room}",
            dt.datetime.combine(day, dt.time(*divmod(each.start_time, 60)), ZONE),
            each.end_time - each.start_time,
            event_type_name="Section",
            registered_count=each.enrollment,
        )
