"""Hand counts prove a counter, end a doubt of it, or begin one."""

import numpy as np
import pytest

from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY
from occupancy.model.fitted import Model
from occupancy.sensors.hand_counts import checks_of
from occupancy.sensors.readings import Series
from tests import counted_terms
from tests.counted_terms import as_read_by, counts_of, hand_counts, weeks_gone
from training.models.attendance.counters.judgement import judge_counters
from training.models.attendance.from_counts import learn_from_counts
from training.models.attendance.terms import counted_terms as terms_of

HALL = "Mathews Theatre A"


@pytest.fixture(scope="module")
def rows():
    return [row for row in counted_terms.unsw() if weeks_gone(row) < 8]


def judged(*rows):
    counts = counts_of(rows)
    return judge_counters(terms_of(counts.classes, Timetable().campus)[-1], counts)


def scaled(rows, share):
    return [row._replace(headcount=round(share * row.headcount)) for row in rows]


def of_hall(rows):
    return [row for row in rows if row.meeting.room_id == HALL]


def test_three_prove_a_counter_whatever_the_turnout_and_take_its_floor_away(rows):
    thin = scaled(rows, 0.3)
    for number in (0, 2):
        assert judged(*thin, *hand_counts(thin, slice(number))).doubts[HALL].reason == "unproven"
    past, coming = (
        [r for r in thin if (weeks_gone(r) < 7) == is_past] for is_past in (True, False)
    )
    learned = learn_from_counts(counts_of(past + hand_counts(past, slice(3))), Timetable())
    asked = [row.meeting for row in of_hall(coming)]
    forecasts = Model(0.95, attendance=learned.attendance).forecast(asked)
    assert HALL not in learned.doubted_counters
    assert np.median([f.upper / m.enrollment for f, m in zip(forecasts, asked, strict=True)]) < 0.25


@pytest.mark.parametrize("chosen", [slice(3), slice(-3, None), slice(None)])
@pytest.mark.parametrize("share", [0.5, 0.7])
def test_a_counter_that_misses_over_a_quarter_is_never_proven(rows, chosen, share):
    read = as_read_by(lambda _week, _time, people: round(share * people), HALL, rows)
    found = judged(*read, *hand_counts(of_hall(rows), chosen))
    assert found.doubts[HALL].reason == "hand_count"
    assert not of_hall(found.sound) and HALL not in found.proven_by_hand


def test_a_miss_is_not_forgotten_in_the_next_term(rows):
    missed = of_hall(rows)[0]._replace(headcount=2000, sensor="hand")
    later = [
        r._replace(meeting=r.meeting._replace(date=r.meeting.date + 140 * ONE_DAY)) for r in rows
    ]
    assert judged(*rows, missed, *later).doubts[HALL].reason == "hand_count"
    assert HALL not in judged(*rows, missed, *later, *hand_counts(later, slice(1))).doubts


def test_a_proven_counter_that_fails_later_is_doubted_all_the_same(rows):
    read = as_read_by(lambda week, _time, people: people // (1 + 2 * (week > 5)), HALL, rows)
    assert judged(*read, *hand_counts(rows, slice(3))).doubts[HALL].reason == "dropped"


@pytest.mark.parametrize("is_mended", [True, False])
def test_the_low_counts_of_a_doubt_teach_only_if_hand_counts_find_them_true(rows, is_mended):
    def low(week, _time, people):
        return people // 3 if week > 5 and not (is_mended and week > 7.5) else people

    read = as_read_by(low, HALL, rows)
    found = judged(*read, *hand_counts(of_hall(read)))
    assert HALL not in found.doubts
    assert any(6 < weeks_gone(each) < 7 for each in of_hall(found.sound)) is not is_mended


def test_only_the_last_of_close_hand_counts_of_ten_or_more_is_a_check():
    counter = Series.of("R", "headcount", range(0, 20_000, 300), [40] * 67)
    hand = Series.of(
        "R", "headcount", [600, 660, 700, 9000, 15_000, 30_000], [400, 4, 44, 9, 60, 40]
    )
    checks = checks_of(hand, counter, [], Timetable().campus.zone)
    assert [(each.by_hand, each.agrees) for each in checks] == [(44, True), (60, False)]
