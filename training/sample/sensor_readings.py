"""Invents the readings of people counters, CO2 sensors and motion sensors."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import exp
from random import Random
from typing import NamedTuple

from occupancy.campus.moments import ONE_DAY, days_from
from occupancy.campus.settings.sensors import PPM_CFM_A_PERSON
from occupancy.campus.weekdays import DAYS
from training.sample.campus import SampleRoom, SampleTerm, Section

COUNTED_DAYS = 70
OUTDOOR_PPM = 420
_CEILING_FT = 10


class Count(NamedTuple):
    time: dt.datetime
    people: int


def counts_in(
    room: SampleRoom,
    own: Sequence[Section],
    calendar: Sequence[SampleTerm],
    last_day: dt.date,
    seed: int,
    minutes: range = range(6 * 60 + 15, 23 * 60, 30),
) -> Iterator[Count]:
    """The people in a room at those minutes of each day.

    Turnout falls through a term, and some come between classes.
    """
    random = Random(f"{seed} {room} counts")
    keenness = {(each.days, each.start_time): random.uniform(0.45, 0.85) for each in own}
    for day in days_from(last_day - (COUNTED_DAYS - 1) * ONE_DAY, last_day):
        term = max(
            (t for t in calendar if t.start <= day), key=lambda t: t.start, default=calendar[0]
        )
        fading = 0.85 ** ((day - term.start).days / 7)
        classes: Counter[tuple[int, int]] = Counter()
        for each in own:
            if each.term == term.name and day <= term.end and DAYS[day.weekday()] in each.days:
                usual = keenness[each.days, each.start_time]
                share = (usual + (0.95 - usual) * fading) * random.lognormvariate(0, 0.08)
                classes[each.start_time, each.end_time] += round(each.enrollment * share)
        for minute in minutes:
            present = [n for (start, end), n in classes.items() if start <= minute < end]
            is_studying = 8 * 60 < minute < 20 * 60 and random.random() < 0.3
            idle = round(random.expovariate(0.5)) if is_studying else 0
            yield Count(
                dt.datetime.combine(day, dt.time(*divmod(minute, 60))), sum(present or [idle])
            )


def co2_from(room: SampleRoom, counts: Iterable[Count], cfm: float, minutes: int) -> Iterator[int]:
    """A mass balance in ppm, for counts that are some minutes apart and a steady airflow."""
    ppm = float(OUTDOOR_PPM)
    remaining = exp(-cfm * minutes / (room.area_ft2 * _CEILING_FT))
    for count in counts:
        steady = OUTDOOR_PPM + PPM_CFM_A_PERSON * count.people / cfm
        ppm = steady + (ppm - steady) * remaining
        yield round(ppm)
