"""Invents rooms, courses and sections, for terms that follow the calendar."""

import datetime as dt
from collections.abc import Iterator
from itertools import cycle, islice, pairwise, product
from random import Random
from typing import NamedTuple

from occupancy.campus.vocabulary import SEASONS
from occupancy.names import slug

# Each building's group and subjects, and the seats of its rooms.
_BUILDINGS = {
    "SCI": ("Science", ("BIOL", "CHEM", "MATH", "PHYS"), (120, 220, 48, 60, 36, 36, 30, 24)),
    "HUM": ("Humanities", ("ENGL", "HIST", "PHIL", "SPAN"), (80, 40, 30, 30, 24, 24, 18)),
    "ENG": ("Engineering", ("CIVL", "COMP", "MECH"), (150, 70, 50, 40, 32, 24)),
    "BUS": ("Business", ("ACCT", "ECON", "MGMT"), (110, 64, 45, 45, 28)),
}
_SLOTS = (
    *(("MWF", hour * 60, 50) for hour in range(8, 16)),
    *(("TR", 8 * 60 + 90 * n, 75) for n in range(6)),
    *((day, 18 * 60, 165) for day in "MTWR"),
    *((day, 10 * 60, 170) for day in "SU"),
)
_STARTS = {"spring": (1, 1), "summer": (5, 16), "fall": (8, 24)}


class SampleTerm(NamedTuple):
    name: str
    start: dt.date
    end: dt.date


class SampleRoom(NamedTuple):
    building: str
    room: str
    room_capacity: int
    zone: str
    space_type: str
    area_ft2: int


class Section(NamedTuple):
    term: str
    subject: str
    course_number: int
    section: str
    acad_group: str
    level: str
    component: str
    days: str
    start_time: int
    end_time: int
    building: str
    room: str
    room_capacity: int
    enrollment_cap: int
    enrollment: int

    @property
    def room_id(self) -> str:
        return slug(self.building, self.room)


def terms_until(today: dt.date, count: int) -> list[SampleTerm]:
    """The latest terms. Each runs until the next begins, so that there are classes on any day."""
    starts = [
        (f"{year}-{season}", dt.date(year, *_STARTS[season]))
        for year, season in product(range(today.year - count, today.year + 2), SEASONS[1:])
    ]
    terms = [
        SampleTerm(name, start, following - dt.timedelta(1))
        for (name, start), (_, following) in pairwise(starts)
        if start <= today
    ]
    return terms[-count:]


def rooms(buildings: int) -> Iterator[SampleRoom]:
    for at, (code, (*_, sizes)) in enumerate(islice(cycle(_BUILDINGS.items()), buildings)):
        name = f"{code}{at // len(_BUILDINGS) or ''}"
        for index, seats in enumerate(sizes):
            floor, is_lab = 1 + index // 3, (code, index) == ("SCI", 7)
            kind = (
                "laboratory" if is_lab else "lecture_hall" if seats > 100 else "lecture_classroom"
            )
            area = 200 + seats * (40 if is_lab else 12 if seats > 100 else 20)
            yield SampleRoom(
                name, f"{floor}0{1 + index % 3}", seats, f"{name}-AHU-{floor}", kind, area
            )


def sections(room: SampleRoom, terms: list[SampleTerm], seed: int) -> Iterator[Section]:
    """A room's sections. A course keeps its slot and its appeal from term to term, with noise."""
    random, seats = Random(f"{seed} {room}"), room.room_capacity
    group, subjects, _ = _BUILDINGS[room.building[:3]]
    for days, start, length in _SLOTS:
        is_showcase = room.room == "101"
        if random.random() > (0.75 if len(days) > 1 else 0.2) and not is_showcase:
            continue
        subject, other = random.sample(subjects, 2)
        year = random.choice((1, 1, 2) if seats > 60 else (1, 2, 3, 3, 4, 5, 6))
        number = 100 * year + random.randrange(0, 100, 5)
        cap = max(5 * round(seats * random.uniform(0.55, 1) / 5), 10)
        appeal = random.uniform(0.3, 0.8) if year > 4 else random.uniform(0.55, 1.2)
        names = (subject, other) if random.random() < 0.1 else (subject,)
        component = (
            "lab" if room.space_type == "laboratory" else "seminar" if cap < 20 else "lecture"
        )
        for term in terms:
            is_summer = term.name.endswith("summer")
            if random.random() < (0.5 if is_summer else 0.1) and not is_showcase:
                continue
            for name in names:
                own_cap = cap // len(names)
                wanted = own_cap * appeal * random.lognormvariate(-0.2 * is_summer, 0.15)
                enrolled = max(min(round(wanted), own_cap + random.choice((0, 0, 0, 0, 1, 2))), 1)
                yield Section(
                    term=term.name,
                    subject=name,
                    course_number=number,
                    section=f"{random.randrange(1, 9):02}",
                    acad_group=group,
                    level="graduate" if year > 4 else "undergraduate",
                    component=component,
                    days=days,
                    start_time=start,
                    end_time=start + length,
                    building=room.building,
                    room=room.room,
                    room_capacity=seats,
                    enrollment_cap=own_cap,
                    enrollment=enrolled,
                )
