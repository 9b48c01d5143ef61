"""A synthetic row of classrooms, as Roomcast's files and as hours for EnergyPlus.

The hours are worked out here from the documented rules, and not by Roomcast's replay.
"""

import datetime as dt
import math
import random
from typing import NamedTuple

import numpy as np

YEAR = 2018
SEATS, AREA_FT2 = 50, 1000
DESIGN_CFM = 7.5 * SEATS + 0.06 * AREA_FT2
_SLOTS = [("MWF", hour, 1) for hour in range(8, 16)] + [("TR", hour, 2) for hour in range(8, 20, 2)]
_SETTINGS = f"""\
timezone = "Etc/GMT+6"
timetable_complete = true
area_multiplier = 1.3
lead_minutes = 0
linger_minutes = 0
[terms]
{YEAR}-fall = {{ start = {YEAR}-01-01, end = {YEAR}-12-31 }}
"""


class Section(NamedTuple):
    room: int
    days: str
    start_hour: int
    hours: int
    enrollment: int


def sections(rooms, seed=1):
    """Each room is booked for a third to two thirds of its slots, some of them nearly full."""
    choose = random.Random(seed)
    return [
        Section(room, *slot, choose.randint(8, SEATS - 2))
        for room in range(rooms)
        for slot in choose.sample(_SLOTS, choose.randint(5, 9))
    ]


def write_files(folder, classes, system, heat_recovery):
    """Gives the arguments that load them."""
    lines = ["term,subject,course_number,section,days,start_time,end_time,building,room,enrollment"]
    lines += [
        f"{YEAR}-fall,SYN,{100 + number},1,{days},{start}:00,{start + hours}:00,ROW,{room + 1},{n}"
        for number, (room, days, start, hours, n) in enumerate(classes)
    ]
    rooms = ["building,room,room_capacity,area_ft2,space_type,zone"]
    rooms += [
        f"ROW,{room + 1},{SEATS},{AREA_FT2},lecture_classroom,AHU"
        for room in sorted({each.room for each in classes})
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sections.csv").write_text("\n".join(lines))
    (folder / "rooms.csv").write_text("\n".join(rooms))
    energy = f'[energy]\nsystem = "{system}"\nheat_recovery = {heat_recovery}\n'
    (folder / "campus.toml").write_text(_SETTINGS + energy)
    return [
        folder / "sections.csv",
        "--rooms",
        folder / "rooms.csv",
        "--campus",
        folder / "campus.toml",
    ]


def people_and_cfm(classes):
    """By room and hour of the year. A vacant room is empty, with air for a tenth of its seats."""
    weekdays = np.array([(dt.date(YEAR, 1, 1).weekday() + day) % 7 for day in range(365)])
    people = np.zeros((1 + max(each.room for each in classes), 365, 24))
    for room, days, start, hours, enrollment in classes:
        meets = np.isin(weekdays, ["MTWRFSU".index(letter) for letter in days])
        people[room, meets, start : start + hours] = enrollment + 1
    people = people.reshape(len(people), -1)
    expected = np.where(people > 0, people, math.ceil(SEATS / 10))
    return people, 7.5 * np.ceil(expected * 13 / 10) + 1.3 * 0.06 * AREA_FT2
