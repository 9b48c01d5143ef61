"""The sample campus shows every feature, whatever the date."""

import datetime as dt

import pytest

from occupancy.campus.moments import ONE_DAY, days_from, start_of
from occupancy.campus.vocabulary import term_order
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.storage.store import Store
from training.cli.sample import fit_sample
from training.sample.showcase import terms_around, write_showcase


def test_every_day_of_a_leap_year_is_well_inside_a_term():
    for day in days_from(dt.date(2028, 1, 1), dt.date(2028, 12, 31)):
        terms = terms_around(day)
        assert terms[-1].start + 35 * ONE_DAY <= day <= terms[-1].end - 7 * ONE_DAY
        assert terms == sorted(terms, key=lambda term: term_order(term.name))


def test_it_overwrites_only_its_own_files(tmp_path):
    (tmp_path / "weather.epw").write_text("the campus's real weather")
    with pytest.raises(BadInput, match="is not the sample's"):
        write_showcase(tmp_path, dt.datetime(2025, 11, 12))
    assert [path.name for path in tmp_path.iterdir()] == ["weather.epw"]


@pytest.fixture(scope="module")
def planner(tmp_path_factory):
    store = Store(fit_sample(tmp_path_factory.mktemp("demo")))
    timetable = store.timetable(store.timetables.served())
    return Planner(timetable, store.served_model(timetable))


def forecasts(planner, day, hour):
    moment = start_of(day, planner.campus.zone, round(hour * 60))
    return {
        room_id: period.forecast
        for room_id in planner.timetable.rooms
        for period in planner.day(room_id, day).periods
        if period.start <= moment < period.end
    }


def test_today_has_events_an_office_and_a_few_things_to_mend(planner):
    today = planner.campus.today()
    noon = forecasts(planner, today, 12)
    doubted = {room: each.warnings for room, each in noon.items() if each.basis == "fallback"}
    assert doubted.keys() == {"SCI-302", "BUS-201"}
    assert "unclear_room" in doubted["BUS-201"]
    assert (noon["ADM-110"].basis, noon["ADM-110"].upper) == ("fixed", 4)
    assert (noon["ADM-200"].upper, noon["ADM-200"].warnings) == (24, ("withdrawn",))
    assert forecasts(planner, today, 17.5)["ENG-101"].basis == "booking"
    assert forecasts(planner, today, 22)["SCI-102"].basis == "booking"
    assert planner.model.doubted_counters.keys() == {"SCI-202"}


def test_the_exam_week_comes_from_the_calendar_file(planner):
    week = list(planner.campus.periods.values())[-1]
    hours = [forecasts(planner, day, 9) for day in days_from(week.start, week.end)]
    bases = [each.basis for hour in hours for room, each in hour.items() if room != "SCI-302"]
    assert set(bases) == {"booking", "vacant", "fixed"}
    exams = planner.timetable.sources["calendar"].bookings
    assert sum(entry.what.kind == "exam" for entry in exams) > 100
