import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from occupancy.meeting import Meeting
from occupancy.model.regressions import count_quantile
from occupancy.storage.store import Store

COURSE = Meeting(60, subject="BIOL", course_number="100", enrollment_cap=50)


@pytest.fixture(scope="module")
def model(sample_store):
    return Store(sample_store).model(1)


def test_each_meeting_is_answered_from_its_best_evidence_in_order(model):
    asked = {
        "enrollment": COURSE._replace(enrollment=30),
        "room_profile": Meeting(60),
        "course_history": COURSE,
        "class_profile": Meeting(60, level="graduate"),
    }
    together = model.forecast(list(asked.values()))
    assert [forecast.basis for forecast in together] == list(asked)
    alone = [model.forecast([meeting])[0] for meeting in asked.values()]
    assert [forecast[1:] for forecast in together] == [forecast[1:] for forecast in alone]


def test_settled_enrolment_is_everyone_and_a_teacher_even_above_the_seats(model):
    assert model.forecast([Meeting(60, enrollment=80)])[0][:2] == (81, 81)


def test_unsettled_enrolment_only_raises(model):
    none, few, many = model.forecast(
        [COURSE._replace(enrollment=n, settled=False) for n in (0, 2, 70)]
    )
    assert few.upper == none.upper > 20
    assert many.upper == 71


def test_an_unseen_group_is_pooled_and_warns(model):
    strange = Meeting(60, acad_group="Alchemy", building="Tower")
    assert model.forecast([strange])[0].warnings == ("acad_group_unseen", "building_unseen")
    assert model.published("rit", [strange])[0].warnings == ("pooled_estimate",)


@given(
    st.builds(
        Meeting,
        st.integers(1, 100_000),
        subject=st.sampled_from(["", "BIOL", "??"]),
        course_number=st.sampled_from(["", "100", "9" * 40]),
        building=st.sampled_from(["", "SCI", "Tower"]),
        start_time=st.integers(-1, 1439),
        enrollment_cap=st.integers(0, 100_000),
        weekly_hours=st.floats(0, 1000),
    )
)
def test_every_answer_is_finite_and_for_at_least_one_person(model, meeting):
    asked = [meeting]
    for (found,) in (model.forecast(asked), *(model.published(n, asked) for n in ("rit", "suny"))):
        assert math.isfinite(found.mean)
        assert found.upper >= 1


@given(st.floats(0.5, 0.995), st.floats(0.1, 500), st.floats(0.5, 50))
def test_the_published_quantile_is_scipys(level, mean, theta):
    levels = [level, level + 1e-9]  # on an exact tie, either neighbour is a quantile
    shares = theta, theta / (theta + mean)
    assert count_quantile(level, mean, theta) in stats.nbinom.ppf(levels, *shares)
    assert count_quantile(level, mean, None) in stats.poisson.ppf(levels, mean)


def test_a_placeholder_cap_is_no_guide_so_every_seat_is_filled(model):
    assert model.forecast([COURSE._replace(room_capacity=200, enrollment_cap=1)])[0].upper >= 200
