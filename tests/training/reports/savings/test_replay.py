import datetime as dt
import random

import numpy as np
import pytest

from occupancy.bookings.overrides import Override, with_what_is_known
from occupancy.campus.clock import minute_ranges
from occupancy.campus.moments import start_of
from occupancy.forecast.snapshot import Snapshot, answer_room, index_overrides
from occupancy.replay.clocks import TimeClock
from occupancy.replay.room_hours import RoomHours
from occupancy.ventilation.schedule import runs_on
from tests.training.reports.savings.small_campus import (
    DESIGN_CFM,
    MONDAY,
    VACANT_CFM,
    meeting,
    replay,
    room,
    timetable,
)

ROOM = room(1)
CLASS_CFM = 7.5 * 26 + 60


def hours_of(answers, fan_hours=("00:00", "24:00")):
    year = answers.room_year(
        ROOM, TimeClock([minute_ranges(fan_hours, fan_hours)] * len(answers.days))
    )
    hours = RoomHours.of_rooms([year], np.arange(len(answers.days)))
    return RoomHours(*(field[0] for field in hours))


@pytest.mark.parametrize("seed", range(3))
def test_every_hour_is_the_mean_of_what_the_service_would_answer(seed):
    """Over a clock change, a closure, a swapped weekday, overrides and the term's end."""
    choose, first = random.Random(seed), dt.date(2025, 10, 27)
    starts = choose.sample(range(4 * 60, 24 * 60, 30), 6)
    classes = [
        meeting(
            ROOM, choose.randint(1, 60), choose.choice(["MWF", "TR", "U"]), at, (at + 90) % 1440
        )
        for at in starts
    ]
    table = timetable(
        [ROOM],
        classes,
        lead_minutes=30,
        closed=[["2025-11-26", "2025-11-28"]],
        follows={"2025-11-18": "M"},
    )
    zone = table.campus.zone
    moments = [start_of(first, zone) + 1800 * choose.randrange(48 * 40) for _ in range(4)]
    overrides = [
        Override(
            str(n), ROOM.room_id, at, at + 1800 * choose.randint(1, 90), 45 * (n % 2), not n % 2
        )
        for n, at in enumerate(moments)
    ]
    overrides = [with_what_is_known(each, table) for each in overrides]
    answers = replay(table, first, 45, overrides)
    snapshot = Snapshot(answers.planner, overrides=index_overrides(overrides, table.directory))

    def cfm(day, minute):
        return answer_room(ROOM, start_of(day, zone, minute), snapshot).period.air.cfm

    asked = [[cfm(day, minute) for minute in range(0, 1440, 30)] for day in answers.days]
    expected = np.reshape(asked, (-1, 24, 2)).mean(axis=2)
    np.testing.assert_allclose(hours_of(answers).roomcast_cfm, expected, rtol=1e-4)


def test_run_times_are_those_that_a_controller_is_given():
    classes = [meeting(ROOM, days="MWU", start=30, end=90), meeting(ROOM, end=23 * 60 + 30)]
    zones = {"AHU": {"stop_when_vacant": True, "warm_up_minutes": 45, "min_off_minutes": 90}}
    answers = replay(timetable([ROOM], classes, zones=zones), dt.date(2025, 10, 23), 20)
    running = answers.run_times([ROOM], answers.planner.campus.zone_settings("AHU"))
    for day, shares in zip(answers.days[:-1], running[:-1], strict=True):
        runs = runs_on([ROOM], day, 1, Snapshot(answers.planner))
        if day != dt.date(2025, 11, 2):  # its repeated hour counts once
            assert shares.sum() == pytest.approx(sum(end - start for start, end in runs) / 3600)


def test_a_short_stop_over_midnight_is_run_through():
    """Monday's class ends at 23:30, and Tuesday's starts at 00:30."""
    classes = [meeting(ROOM, start=22 * 60, end=23 * 60 + 30), meeting(ROOM, 19, "T", 30, 120)]
    for min_off, share in ((60, 0.5), (61, 1)):
        zones = {"AHU": {"stop_when_vacant": True, "min_off_minutes": min_off}}
        answers = replay(timetable([ROOM], classes, zones=zones), MONDAY, 2)
        running = answers.run_times([ROOM], answers.planner.campus.zone_settings("AHU"))
        assert running.ravel()[21:27].tolist() == [0, 1, share, share, 1, 0]


def test_lead_time_has_air_but_no_people():
    hours = hours_of(replay(timetable(lead_minutes=15)))
    assert hours.roomcast_cfm[0, 8] == pytest.approx(0.75 * VACANT_CFM + 0.25 * CLASS_CFM)
    assert hours.people[0, 8:11].tolist() == [0, 20, 0]


def test_an_hour_that_the_time_clock_cuts_takes_only_its_running_part():
    table = timetable([ROOM], [meeting(ROOM, start=9 * 60 + 30)])
    assert hours_of(replay(table), ("09:30", "17:00")).roomcast_cfm[0, 9] == pytest.approx(
        CLASS_CFM, rel=1e-3
    )


def test_a_time_clock_may_pass_midnight():
    running = TimeClock([minute_ranges(*[("22:30", "02:00")] * 2)]).running[0]
    assert running.tolist() == [1, 1, *[0] * 20, 0.5, 1]


@pytest.mark.parametrize("day", [dt.date(2025, 3, 9), dt.date(2025, 11, 2)])
def test_a_day_on_which_the_clocks_change_has_24_whole_hours(day):
    terms = {"2025-fall": {"start": "2025-01-01", "end": "2025-12-31"}}
    table = timetable([ROOM], [meeting(ROOM, days="U", start=90, end=10 * 60)], terms=terms)
    hours = hours_of(replay(table, day))
    np.testing.assert_allclose(hours.design_cfm, DESIGN_CFM, rtol=1e-5)
    assert hours.people[0, 9:11].tolist() == [20, 0]


def test_an_old_export_is_replayed_as_if_fresh():
    table = timetable(max_timetable_age_days=1)
    assert hours_of(replay(table, MONDAY)).valid.min() == pytest.approx(1)
