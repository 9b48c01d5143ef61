"""A planner that takes over an earlier one's work answers as a new one does."""

import datetime as dt
import gc
import random
import weakref

import pytest

from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, answer_room
from occupancy.model.fitted import Model
from occupancy.storage.database import Database
from service.state.live import LiveState
from tests.occupancy.forecast.one_room import moment
from tests.training.inputs.importing.campus import CLASSES, ROOMS, Campus, sections

MOMENTS = [moment(f"09-{day}T{hour:02}:30") for day in ("09", "10") for hour in range(24)]


def answers(planner):
    rooms = planner.timetable.rooms.values()
    return [answer_room(room, at, Snapshot(planner)) for room in rooms for at in MOMENTS]


def change(campus, chance):
    room, hour = chance.choice(["SCI 101", "SCI 102", "HUM 1", "Both"]), chance.randrange(22)
    day = chance.choice(("09", "10", "12"))
    event = f"{room},2025-09-{day},{hour:02}:00,{hour + 1:02}:00,{10 + hour}"
    grown = [f"{row[:-1]}{chance.randrange(10)}" for row in CLASSES]
    campus.set(
        top=chance.choice(["", "", "", "lead_minutes = 45", "max_timetable_age_days = 1"]),
        tables='[combined_rooms]\nBoth = ["SCI-101", "SCI-102"]',
    )
    match chance.randrange(4):
        case 0:
            campus.load(sections(*chance.sample(grown, chance.choice((1, 4, 5)))))
        case 1:
            campus.load(rooms=ROOMS.replace("60", str(chance.randrange(50, 70))))
        case _:
            campus.load(events=f"room,date,start,end,size\n{event}\n")


@pytest.mark.parametrize("seed", range(3))
def test_it_answers_as_a_new_one_after_any_change(seed, tmp_path):
    chance, campus, model = random.Random(seed), Campus(tmp_path), Model(0.95)
    campus.load(sections(*CLASSES))
    earlier = Planner(campus.timetable, model)
    for _ in range(12):
        change(campus, chance)
        planner = Planner(campus.timetable, model)
        with planner.following(earlier):
            assert answers(planner) == answers(Planner(campus.timetable, model))
        earlier = planner


def test_only_the_room_that_was_booked_is_planned_again(tmp_path):
    campus, model, day = Campus(tmp_path), Model(0.95), dt.date(2025, 9, 9)
    events = "room,date,start,end,size\nHUM 1,2025-09-09,19:00,20:00,{}\n"
    campus.load(sections(*CLASSES), events=events.format(10))
    earlier = Planner(campus.timetable, model)
    campus.load(events=events.format(20))
    planner = Planner(campus.timetable, model)
    with planner.following(earlier):
        rooms = planner.timetable.rooms
        assert [i for i in rooms if planner.day(i, day) is not earlier.day(i, day)] == ["HUM-1"]


def test_a_replaced_timetable_is_freed_with_no_garbage_collection(tmp_path):
    campus = Campus(tmp_path)
    campus.set(complete="false", tables='[[policies]]\nrooms = ["HUM-1"]\nlead_minutes = 30')
    campus.load(sections(*CLASSES))
    live = LiveState(campus.store, Database(campus.store.folder), lambda: MOMENTS[9])
    gc.disable()
    try:
        live.follow_store()
        answers(live.snapshot.planner.as_if_complete())
        planner = live.snapshot.planner
        parts = planner, planner.timetable, planner.timetable.calendar, planner.policies
        alive = weakref.WeakValueDictionary(enumerate([*parts, planner.coverage]))
        del planner, parts
        campus.load(sections(*CLASSES[1:]))
        live.follow_store()
        assert not alive
    finally:
        gc.enable()
