"""On synthetic campuses, where a later term is forecast from earlier ones."""

import datetime as dt
from functools import cache
from random import Random

import numpy as np
import pytest

from occupancy.meeting import Meeting
from training.models.enrollment.backtest import before_registration, class_profile, trials
from training.models.enrollment.forecaster import learn_enrollment
from training.models.enrollment.size_clusters import cluster_rooms
from training.sample.campus import rooms, sections, terms_until

TERMS = [term for term in terms_until(dt.date(2025, 11, 1), 4) if "summer" not in term.name]


@cache
def campus(seed, buildings):
    every = (each for room in rooms(buildings) for each in sections(room, TERMS, seed))
    names = set(Meeting._fields) & {*dir(next(every))}
    return [
        Meeting(**{name: getattr(each, name) for name in names})._replace(
            course_number=str(each.course_number)
        )
        for each in every
    ]


def learned(meetings, quantile=0.95):
    return learn_enrollment(meetings, cluster_rooms(meetings, None), quantile, 24)


@cache
def later_term(quantile):
    meetings = campus(3, 12)
    earlier = [m for m in meetings if m.term != TERMS[-1].name]
    return learned(earlier, quantile), [m for m in meetings if m.term == TERMS[-1].name]


def cover(model, meetings, kept=None):
    asked = list(map(before_registration, meetings))
    if kept is not None:
        asked = [Meeting(m.room_capacity, **{n: getattr(m, n) for n in kept}) for m in asked]
    pairs = zip(meetings, model.forecast(asked), strict=True)
    return np.mean([meeting.enrollment <= forecast.upper for meeting, forecast in pairs])


@pytest.mark.parametrize("quantile", [0.5, 0.8, 0.95, 0.995])
def test_any_quantile_covers_about_its_share(quantile):
    assert quantile - 0.015 <= cover(*later_term(quantile)) <= quantile + (1.02 - quantile) / 2


@pytest.mark.parametrize(
    "kept",
    [
        (),
        ("level",),
        ("building", "start_time"),
        ("acad_group", "level", "building", "start_time"),
        ("enrollment_cap",),
        ("subject", "course_number"),
    ],
    ids=str,
)
def test_any_subset_of_fields_is_calibrated(kept):
    assert 0.93 <= cover(*later_term(0.95), kept) <= 0.995


def test_new_courses_in_new_rooms_are_covered():
    model, _ = later_term(0.95)
    others = [
        m._replace(room_id="NEW-1", course_number=f"{m.course_number}X") for m in campus(4, 8)
    ]
    assert cover(model, others) >= 0.93


def test_one_term_of_200_meetings_covers_another_campus():
    meetings = [m for m in campus(5, 4) if m.term == TERMS[0].name][:200]
    assert cover(learned(meetings), campus(6, 4)) >= 0.93


def test_with_a_handful_of_meetings_no_forecast_is_under_the_cap():
    (found,) = learned(campus(5, 4)[:9]).forecast([Meeting(60, enrollment_cap=50)])
    assert found.upper >= 50
    assert "little_data" in found.warnings


def test_a_backtest_learns_only_from_earlier_terms():
    meetings = campus(5, 4)
    found = list(trials(meetings, cluster_rooms(meetings, None), 0.95, 4, 8))
    assert [trial.label for trial in found] == [term.name for term in TERMS[:0:-1]]
    first_term = sum(meeting.term == TERMS[0].name for meeting in meetings)
    assert found[-1].model.enrollment.rungs["room"].meetings == first_term


def test_rooms_that_list_too_few_seats_are_covered_without_raising_the_others():
    def is_misstated(meeting):
        return meeting.room_id.endswith("1")

    meetings = [m._replace(room_id=f"{m.building}-{m.room_capacity % 7}") for m in campus(3, 12)]
    listed = [
        m._replace(room_capacity=m.room_capacity // 4) if is_misstated(m) else m for m in meetings
    ]
    model = learned([m for m in listed if m.term != TERMS[-1].name])
    later = [m for m in listed if m.term == TERMS[-1].name]
    profile = ("acad_group", "level", "building", "start_time")
    assert cover(model, list(filter(is_misstated, later)), profile) >= 0.9
    others = [class_profile(m) for m in later if not is_misstated(m)]
    uppers = sum(forecast.upper for forecast in model.forecast(others))
    assert uppers < 1.05 * sum(meeting.room_capacity for meeting in others)


@pytest.mark.parametrize(("limit", "expected"), [("room_capacity", 40), ("enrollment_cap", 100)])
def test_a_cap_above_the_seats_is_believed_only_where_enrolment_follows_it(limit, expected):
    random = Random(0)
    sizes = [(random.randrange(20, 60), random.randrange(60, 120)) for _ in range(300)]
    meetings = [Meeting(seats, enrollment_cap=cap) for seats, cap in sizes]
    model = learned([m._replace(enrollment=getattr(m, limit)) for m in meetings])
    assert model.forecast([Meeting(40, enrollment_cap=100)])[0].upper == expected
