import datetime as dt

import numpy as np
import pytest

from occupancy.sensors.clock_offset import clock_warning, hours_off
from occupancy.sensors.readings import PEOPLE_KINDS, Series
from tests.occupancy.forecast.one_room import ROOM, meeting, moment, snapshot

CLASSES = [("MWF", 9, 10, 40), ("MW", 13, 15, 25), ("TR", 10, 12, 55), ("T", 16, 17, 12)]
TIMETABLE = snapshot(
    *(meeting(days, f"{start}:00", f"{end}:00", n) for days, start, end, n in CLASSES)
).planner.timetable
MINUTES = np.arange(0, 14 * 1440, 5)


def sensor(kind, hours_late, seed=0):
    """Two weeks from a Monday, with a few people drifting in by day."""
    random = np.random.default_rng(seed)
    weekday, hour = MINUTES // 1440 % 7, MINUTES % 1440 / 60
    people = random.poisson(0.3, len(MINUTES)) * ((hour > 7) & (hour < 22))
    for days, start, end, enrolled in CLASSES:
        meets = np.isin(weekday, ["MTWRF".index(day) for day in days])
        people += (meets & (hour >= start) & (hour < end)) * random.binomial(enrolled, 0.8)
    ppm = [420.0]
    for present in people[:-1]:  # 250 m3 and one air change an hour, by mass balance
        ppm.append(ppm[-1] + 6 * present - (ppm[-1] - 420) / 12)
    others = {"motion": people > 0, "co2_ppm": random.normal(ppm, 10), "devices": 3 + 2 * people}
    values = others.get(kind, people)
    at = moment("09-08T00:00") + 60 * MINUTES + dt.timedelta(hours=hours_late).total_seconds()
    return Series.of(ROOM.room_id, kind, at, values)


@pytest.mark.parametrize("kind", PEOPLE_KINDS)
@pytest.mark.parametrize("hours", [-8, -2, 0, 1, 4])
def test_a_clock_that_is_hours_off_is_found_and_a_right_one_is_left_alone(kind, hours):
    assert hours_off(sensor(kind, hours), TIMETABLE) == hours


def test_the_warning_says_which_way():
    assert "4 hours after its classes" in clock_warning(sensor("headcount", 4), TIMETABLE)


def test_noise_a_dead_sensor_and_one_day_say_nothing_of_the_clock():
    sound = sensor("headcount", 4)
    noise = sound._replace(values=np.random.default_rng(1).poisson(9, len(MINUTES)))
    for series in (noise, sound._replace(values=0 * sound.values), sound.where(slice(200))):
        assert clock_warning(series, TIMETABLE) is None
