"""A campus built in memory, in steady weather, so that savings can be worked out by hand."""

import datetime as dt
import tomllib

import numpy as np

from occupancy.bookings.entry import Entry
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import days_from
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.replay.timetable import Replay
from training.reports.savings.case import StoreVersions
from training.reports.savings.estimate import estimate
from training.reports.savings.weather import HOURS, Outdoors, Weather

MONDAY = dt.date(2025, 10, 6)
DESIGN_CFM = 7.5 * 50 + 0.06 * 1000
VACANT_CFM = 7.5 * 7 + 0.06 * 1000
"""A tenth of 50 seats, plus 30%, rounded up."""
PRICES = {
    "prices": {"electricity_kwh": 0.12, "gas_therm": 1.1},
    "kg_co2": {"electricity_kwh": 0.35, "gas_therm": 5.3},
}
_SETTINGS = """
timezone = "America/New_York"
timetable_complete = true
lead_minutes = 0
linger_minutes = 0
terms.2025-fall = { start = 2025-08-25, end = 2025-12-05 }
"""


def room(number, building="SCI", seats=50, **facts):
    facts = {"space_type": "lecture_classroom", "area_ft2": 20.0 * seats, "zone": "AHU"} | facts
    return Room(f"{building}-{number}", building, str(number), seats, **facts)


def meeting(where, enrollment=19, days="M", start=9 * 60, end=10 * 60, **facts):
    return Meeting(
        where.room_capacity,
        room_id=where.room_id,
        building=where.building,
        term="2025-fall",
        days=days,
        start_time=start,
        end_time=end,
        enrollment=enrollment,
        **facts,
    )


def timetable(rooms=None, meetings=None, **settings):
    """By default one room, with one class of 19 and a teacher on Mondays."""
    rooms = rooms or [room(1)]
    meetings = list(map(meeting, rooms)) if meetings is None else meetings
    term = Source("2025-fall", "term", dt.date(2025, 9, 8), tuple(map(Entry, meetings)))
    campus = CampusSettings.model_validate(tomllib.loads(_SETTINGS) | settings)
    return Timetable(campus, {each.room_id: each for each in rooms}, {term.name: term})


def steady(temperature_c=-10.0, humidity=0.001):
    """The same in every hour, without sun, at sea level."""
    fields = (np.full(HOURS, value, np.float32) for value in (temperature_c, humidity, 0))
    return Weather("Steady", -5, Outdoors(*fields, 101_325.0))


def replay(table, first=MONDAY, days=1, overrides=()):
    dates = list(days_from(first, first + dt.timedelta(days - 1)))
    return Replay(table, Model(0.95), overrides, dates)


def case_of(table, first=MONDAY, days=1, overrides=(), weather=None):
    return estimate(
        replay(table, first, days, overrides), weather or steady(), StoreVersions(1, None)
    )
