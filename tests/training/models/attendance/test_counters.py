"""One room's counter fails, on a synthetic campus and on a real one."""

import datetime as dt
from dataclasses import replace
from functools import cache
from random import Random
from statistics import fmean

import pytest

from occupancy.bookings.booking import Booking
from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.meeting import exactly
from occupancy.model.informal import hour_cell
from occupancy.sensors.history import History
from occupancy.sensors.readings import CountedMeeting, Series
from tests import counted_terms
from tests.counted_terms import as_read_by, is_short, replay, weeks_gone
from tests.counter_faults import (
    MAX_SHORT,
    between,
    counts_half,
    drifts_to_zero,
    flickers,
    senses_motion,
    sticks_from_noon,
)
from tests.training.models.attendance.counted_campus import (
    CAMPUS,
    ENROLLED,
    ROOM,
    ROOM_IDS,
    TIMETABLE,
    attendees,
    classes_in,
    counts,
    emptying,
    model_of,
    monday,
    mostly_full,
    timetable,
    true_readings,
)
from training.models.attendance.counters.judgement import judge_counters
from training.models.attendance.counts import match_counts
from training.models.attendance.terms import CountedTerm
from training.models.evaluation.scores import pinball_losses

FAULTS = pytest.mark.parametrize("fault", MAX_SHORT, ids=lambda fault: fault.__name__)
DOUBTED = (ENROLLED + 1, "enrollment", ("counter_doubted",))


def doubts(found, before_week=99):
    classes = [each for each in found.classes if each.day < monday(before_week)]
    return {
        i: doubt.reason
        for i, doubt in judge_counters(CountedTerm("", 1, None, classes), found).doubts.items()
    }


@cache
def sound_model(weeks):
    return model_of(counts(weeks))


@pytest.mark.parametrize("usual", [mostly_full, emptying])
def test_sound_counters_are_never_doubted(usual):
    found = counts(14, usual)
    assert not any(doubts(found, week) for week in range(1, 15))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (flickers, "binary"),
        (senses_motion, "binary"),
        (sticks_from_noon, "stuck"),
        (lambda weeks, minute, people: 40 if minute >= 12 * 60 else people, "stuck"),
        (lambda weeks, minute, people: 0 if minute >= 12 * 60 else people, "dropped"),
        (lambda weeks, minute, people: 90, "stuck"),
        (lambda weeks, minute, people: 0, "dropped"),
        (counts_half, "dropped"),
    ],
)
def test_a_counter_is_doubted_within_a_week_and_until_it_is_mended(fault, reason):
    found = counts(12, counter=between(fault, 4, 10))
    assert [doubts(found, week) for week in (4, 5, 10, 11)] == [{}, *[{ROOM: reason}] * 2, {}]


@pytest.mark.parametrize("day", range(8))
def test_a_counter_that_counts_half_stays_doubted_whichever_day_it_began(day):
    two_rooms = timetable(room_ids=ROOM_IDS[:2])
    found = counts(9, counter=between(counts_half, day / 7), timetable=two_rooms)
    assert [set(doubts(found, week)) for week in (4, 9)] == [{ROOM}] * 2


@FAULTS
def test_no_fault_leaves_its_room_short_or_harms_another(fault):
    first_week = Random(fault.__name__).randrange(5)
    counter, short = between(fault, first_week), []
    for week in range(max(first_week + 1, 4), 7):
        model = model_of(counts(week, counter=counter))
        classes = classes_in(week)
        short += map(is_short, map(attendees, classes), model.forecast(classes))
    assert fmean(short) <= MAX_SHORT[fault]

    others = [meeting for room_id in ROOM_IDS[1:] for meeting in classes_in(6, room_id)]
    for now, before in zip(model.forecast(others), sound_model(6).forecast(others), strict=True):
        assert (now.basis, now.warnings) == ("attendance", ())
        assert now.upper == pytest.approx(before.upper, abs=4)


def informal_use(model, hour, allowed):
    clock = dt.datetime.combine(monday(6), dt.time(hour))
    return model.informal.forecast(ROOM, clock, exactly(allowed, "vacant")).upper


@pytest.mark.parametrize("fault", [senses_motion, sticks_from_noon, counts_half])
def test_a_doubted_room_is_on_enrolment_and_lowers_no_informal_use(fault):
    model = model_of(counts(5, counter=between(fault, 2)))
    assert {each[1:] for each in model.forecast(classes_in(5))} == {DOUBTED}
    assert {informal_use(model, hour, 12) for hour in range(24)} == {12}
    assert model.informal.rooms[ROOM_IDS[1]][hour_cell(0, 18)][1] < 12  # a tenth of the seats


@pytest.mark.parametrize(("usual_people", "is_learned"), [(2, False), (30, True)])
def test_a_room_with_no_classes_to_prove_its_counter_can_only_raise(usual_people, is_learned):
    empty, random = replace(TIMETABLE, sources={}), Random(0)
    moments = [start_of(monday(0), CAMPUS.zone) + 3600 * hour for hour in range(24 * 40)]
    series = Series.of(
        ROOM, "headcount", moments, [random.randint(0, usual_people) for _ in moments]
    )
    model = model_of(match_counts(History(empty.directory, series=[series]), empty), empty)
    assert informal_use(model, 12, allowed=12) >= 12
    assert (informal_use(model, 12, allowed=12) > 12) == is_learned
    assert informal_use(model, 12, allowed=90) == 90  # as under a policy that came after the fit
    assert informal_use(model, 3, allowed=0) >= 2


def test_a_slow_drift_is_doubted_before_the_margin_is_used_up():
    found = counts(12, counter=lambda weeks, minute, people: round(people * (1 - weeks / 25)))
    assert doubts(found, 8) == {ROOM: "drifting"}  # it then counts 70%, and 1 / 1.3 is 77%


def test_a_lone_counter_is_judged_by_itself():
    lone = timetable(room_ids=[ROOM])
    assert not doubts(counts(10, emptying, timetable=lone))
    assert doubts(counts(6, counter=between(drifts_to_zero, 3), timetable=lone))


def test_a_mended_counter_lowers_the_air_again():
    model = model_of(counts(8, emptying, between(flickers, 4, 6)))
    assert not model.doubted_counters
    assert all(50 < each.upper < 60 for each in model.forecast(classes_in(8)))


def test_a_counter_that_counted_half_until_last_week_leaves_nobody_short():
    model = model_of(counts(7, counter=between(counts_half, 0, 6)))
    classes = classes_in(7)
    assert not any(map(is_short, map(attendees, classes), model.forecast(classes)))


def test_after_a_drop_a_thin_class_keeps_the_most_that_it_drew():
    def thin(week):
        return 62 if week == 0 else 50

    model = model_of(counts(8, thin, between(counts_half, 5)))
    for meeting, found in zip(classes_in(0), model.forecast(classes_in(8)), strict=True):
        assert found[1:] == (attendees(meeting, thin), "attendance", ("counter_doubted",))


def test_a_counter_whose_clock_is_off_does_not_give_one_class_anothers_count():
    lone = timetable(room_ids=[ROOM])
    readings = list(true_readings(ROOM, 5, mostly_full))
    moments = [start_of(day, CAMPUS.zone, minute + 60) for day, minute, _ in readings]
    series = Series.of(ROOM, "headcount", moments, [people for _, _, people in readings])
    assert doubts(match_counts(History(lone.directory, series=[series]), lone)) == {ROOM: "clock"}


def test_a_drop_is_seen_in_rows_whose_enrolment_changes_every_week():
    rows = [
        CountedMeeting(m._replace(course_number="", enrollment=100 + week), attendees(m))
        for week in range(5)
        for m in classes_in(week)
    ]
    halved = [row._replace(headcount=row.headcount // 2) for row in rows[-16:]]
    assert doubts(counted_terms.counts_of(rows[:-16] + halved)) == {ROOM: "dropped"}


def test_a_holiday_that_nobody_declared_casts_no_doubt():
    found = counts(7, counter=between(lambda weeks, minute, people: 0, 6 + 2 / 7))
    assert not doubts(found)


def test_low_turnout_lowers_nothing_without_a_full_class():
    model = model_of(counts(6, lambda week: 20))
    assert {each[1:] for each in model.forecast(classes_in(6))} == {DOUBTED}
    assert "its fullest were 23%, 22%, 22%" in model.doubted_counters[ROOM].evidence


def test_full_exams_prove_a_counter_where_turnout_is_low():
    evenings = [dt.datetime.combine(monday(3) + n * ONE_DAY, dt.time(18)) for n in range(3)]
    exams = [Booking(ROOM, at, at + dt.timedelta(hours=1), 90, "exam") for at in evenings]

    def counter(weeks, minute, people):
        return 85 if 3 <= weeks < 3.4 and minute // 60 == 18 else people

    booked = timetable(exams)
    model = model_of(counts(6, lambda week: 20, counter, booked), booked)
    assert set(model.doubted_counters) == set(ROOM_IDS[1:])
    assert {each[1:3] for each in model.forecast(classes_in(6))} == {(25, "attendance")}


def test_one_course_with_an_understated_enrolment_does_not_prove_a_counter_that_counts_half():
    def counter(weeks, minute, people):
        is_crowded = minute // 60 == 9 and round(weeks * 7) % 7 in (0, 2)
        return people if is_crowded else people // 2

    assert doubts(counts(6, counter=counter)) == {ROOM: "unproven"}


def test_classes_that_share_a_room_do_not_prove_a_counter_that_counts_half():
    shared = timetable(room_ids=[ROOM])
    term = shared.sources["2025-fall"]
    twins = [
        e._replace(what=e.what._replace(course_number=f"{e.what.course_number}x"))
        for e in term.classes
    ]
    shared.sources["2025-fall"] = replace(term, classes=(*term.classes, *twins))
    assert doubts(counts(3, timetable=shared)) == {ROOM: "unproven"}  # it reads 88 of 176


@cache
def sound_unsw():
    return replay(counted_terms.unsw())


def test_unsw_keeps_its_savings():
    people, uppers = zip(*((row.headcount, f.upper) for row, f in sound_unsw()), strict=True)
    assert fmean(n <= upper for n, upper in zip(people, uppers, strict=True)) >= 0.94
    assert pinball_losses(people, uppers, 0.95).mean() < 2.45  # enrolment alone scores 5.89


@FAULTS
def test_no_fault_leaves_a_room_of_unsw_short_or_harms_another(fault):
    rows, random = counted_terms.unsw(), Random(fault.__name__)
    room_id = random.choice(sorted({row.meeting.room_id for row in rows}))
    first_week = random.choice((8, 10))  # late, since each later week is a fit
    read = as_read_by(between(fault, first_week), room_id, rows)
    replayed = replay(rows, read, first_week + 1)
    before = [each for each in sound_unsw() if weeks_gone(each[0]) >= first_week + 1]

    def short(pairs, in_room):
        own = [(row, f) for row, f in pairs if (row.meeting.room_id == room_id) == in_room]
        return fmean(is_short(row.headcount, forecast) for row, forecast in own)

    assert short(replayed, True) <= MAX_SHORT[fault]
    assert short(replayed, False) <= short(before, False) + 0.005
