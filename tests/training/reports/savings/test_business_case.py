"""The case claims only what is served, on the days and the clocks that it names."""

import datetime as dt
import json
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from occupancy.errors import BadInput
from occupancy.forecast.snapshot import Snapshot
from occupancy.model.fitted import Model
from occupancy.storage.savings import keep_savings, latest_savings
from service.console.days import room_days
from tests.training.reports.savings.small_campus import (
    DESIGN_CFM,
    MONDAY,
    PRICES,
    VACANT_CFM,
    case_of,
    meeting,
    replay,
    room,
    steady,
    timetable,
)
from training.models.evaluation.air import air_figures
from training.reports.savings.exports import as_csv, as_json
from training.reports.savings.formatting import cautions, headline
from training.reports.savings.from_store import with_cost
from training.reports.savings.page import case_page
from training.reports.savings.weather import HOURS, read_weather

SATURDAY, SHORT = dt.date(2025, 10, 11), ["09:00", "17:00"]
SUMMER, NEW_YEAR = dt.date(2025, 7, 1), dt.date(2025, 1, 1)
ALL_YEAR = {"2025-fall": {"start": "2025-01-01", "end": "2025-12-31"}}
SUMMER_HOURS = {"start": "2025-06-01", "end": "2025-08-01", "sources": ["a"], "open_hours": SHORT}


@pytest.mark.parametrize(
    ("day", "settings", "hours"),
    [
        (SATURDAY, {}, 15),
        (SATURDAY, {"energy": {"fan_hours": ["06:00", "22:00"]}}, 16),
        (SATURDAY, {"weekend_hours": SHORT, "energy": {"fan_hours": ["06:00", "22:00"]}}, 8),
        (SATURDAY, {"weekend_hours": []}, 0),
        (SATURDAY, {"energy": {"weekend_fan_hours": SHORT, "break_fan_hours": []}}, 8),
        (MONDAY, {"energy": {"weekend_fan_hours": [], "break_fan_hours": []}}, 15),
        (MONDAY, {"closed": [MONDAY], "energy": {"break_fan_hours": SHORT}}, 8),
        (MONDAY, {"policies": [{"zones": ["AHU"], "open_hours": ["00:00", "24:00"]}]}, 24),
        (SUMMER, {"zones": {"AHU": {"break_fan_hours": SHORT}}}, 8),
        (SUMMER, {"periods": {"summer": SUMMER_HOURS}}, 8),
        (dt.date(2025, 7, 5), {"energy": {"weekend_fan_hours": SHORT, "break_fan_hours": []}}, 0),
    ],
)
def test_each_day_has_its_own_time_clock(day, settings, hours):
    case = case_of(timetable(**settings), day)
    assert case.campus.design_cfm_hours == pytest.approx(hours * DESIGN_CFM)
    assert "Roomcast" in case_page(case)


def test_a_week_saves_what_its_days_do():
    table = timetable(energy={"weekend_fan_hours": ["09:30", "17:00"]})
    days = [case_of(table, MONDAY + dt.timedelta(n)).campus.saving for n in range(7)]
    assert case_of(table, days=7).campus.saving[:3] == pytest.approx(np.sum(days, 0)[:3], rel=1e-3)


def test_the_remaining_air_is_split_by_what_it_is_for():
    rooms = [room(1), room(2, space_type="laboratory"), room(3, minimum_outdoor_air_cfm=100)]
    classes = [meeting(each) for each in rooms[:2]]
    case = case_of(timetable(rooms, classes, lead_minutes=30, area_multiplier=1.5))
    assert case.use.purposes == pytest.approx(
        {
            "floor_area": 15 * (60 + 180 + 60),
            "area_margin": 15 * 30,
            "people": 20 * (7.5 + 10),
            "minimum": 15 * 40,
            "margin": 6 * 7.5,
            "drop_in": 14 * 7 * 7.5,
            "lead_and_linger": 0.5 * 19 * 7.5,
            "doubt": 15 * (DESIGN_CFM - 100),
            "laboratories": 15 * 500 - 200,
        }
    )
    assert sum(case.remaining_air.values()) == pytest.approx(1 - case.campus.outdoor_air_share)
    assert "Fume hoods" in case_page(case)


def test_evaluate_the_console_and_savings_give_the_same_air():
    rooms = [room(1), room(2, "HUM", 80, zone="", space_type="laboratory"), room(3, zone="B")]
    term = {"2025-fall": {"start": "2025-10-06", "end": "2025-10-19"}}
    own = [{"zones": ["B"], "vacant_share": 0.3, "open_hours": ["06:00", "01:00"]}]
    table = timetable(rooms, terms=term, weekend_hours=SHORT, policies=own, lead_minutes=20)
    answers = replay(table, days=14)
    uses = [d.use for day in answers.days for d in room_days(rooms, day, Snapshot(answers.planner))]
    console = 1 - sum(use.asked for use in uses) / sum(use.design for use in uses)
    means = air_figures(table, Model(0.95), 1000)["by_building"]["All buildings"]
    saved = case_of(table, days=14).campus.outdoor_air_share
    assert saved == pytest.approx(console, abs=1e-4)
    assert saved == pytest.approx(1 - means["roomcast"] / means["design_all_day"], abs=2e-3)


def test_an_overflowing_laboratory_is_charged():
    lab = room(1, space_type="laboratory")
    assert case_of(timetable([lab], [meeting(lab, 60)])).campus.saving.energy_kwh < 0


def test_a_booking_schedule_is_also_given_the_same_drop_in_air():
    ways = {way.key: way.row.outdoor_air_share for way in case_of(timetable()).alternatives}
    assert ways["bookings_with_drop_in"] == pytest.approx(14 / 15 * (1 - VACANT_CFM / DESIGN_CFM))


def test_guessed_seats_are_marked_and_totalled_apart():
    case = case_of(timetable([room(1), room(2, seats=90, seats_estimated=True)], energy=PRICES))
    found = json.loads(as_json(case, "room"))
    guessed, known = found["rows"]
    assert (guessed["rooms_with_guessed_seats"], known["rooms_with_guessed_seats"]) == (1, 0)
    assert found["by_seats"]["guessed"]["cost"] == guessed["cost"]
    assert found["by_seats"]["known"]["cost"] == known["cost"]
    assert "SCI-2 (seats guessed)" in case_page(case)
    assert as_csv(case, "zone").splitlines()[1].endswith(",1")


def test_the_headline_names_its_days():
    assert headline(case_of(timetable(), NEW_YEAR, 365)).endswith("in 103 days of timetable")
    assert headline(case_of(timetable(terms=ALL_YEAR), NEW_YEAR, 365)).endswith("a year")


def test_a_payback_comes_only_from_a_year():
    table = timetable(terms=ALL_YEAR, energy=PRICES)
    year = case_of(table, NEW_YEAR, 365)
    year = with_cost(year, 3 * year.campus.saving.cost)
    found = json.loads(as_json(year, "room"))["payback"]
    assert found["fewest_years"] < found["years"] == 3 < found["most_years"]
    assert "payback of 3.0 years" in case_page(year)
    week = with_cost(case_of(table, days=7), 1000)
    assert "years" not in json.loads(as_json(week, "room"))["payback"]
    assert "needs a year" in cautions(week)[0]


@pytest.mark.parametrize(("cost", "energy"), [(0, PRICES), (float("nan"), PRICES), (10, {})])
def test_a_cost_must_be_positive_and_have_prices(cost, energy):
    with pytest.raises(BadInput, match="--cost"):
        with_cost(case_of(timetable(energy=energy)), cost)


def test_a_years_case_gives_way_only_to_another(tmp_path):
    day, year = case_of(timetable()), case_of(timetable(), NEW_YEAR, 365)
    kept = []
    for case in (day, year, day, replace(case_of(timetable(), SUMMER, 365), is_served=True)):
        keep_savings(tmp_path, "", as_json(case, "room"))
        kept.append(latest_savings(tmp_path).first_day)
    assert kept == [MONDAY, NEW_YEAR, NEW_YEAR, NEW_YEAR]


def test_the_assumptions_list_what_sets_the_air():
    own = [{"buildings": ["SCI"], "vacant_share": 0.3}]
    text = "\n".join(map(str, case_of(timetable(policies=own)).assumptions))
    assert "timetable_complete = true" in text
    assert "in SCI: policies.1.vacant_share = 0.3" in text


@pytest.mark.parametrize("zone", ["Europe/Dublin", "Europe/London"])
def test_irelands_summer_time_is_like_britains(zone):
    weather = steady()
    weather.year.temperature_c[:] = np.arange(HOURS) % 24
    noons = weather.on([NEW_YEAR, SUMMER], ZoneInfo(zone)).temperature_c[:, 12]
    assert noons.tolist() == [12, 11]


@pytest.mark.parametrize(
    "line",
    [
        "LOCATION,Dublin,-,IRL,IWEC,039690,53.43,-6.25,0.0,85.0,extra",
        "LOCATION,Dublin,-,IRL,IWEC,039690,53.43,-6.25,0.0,85.0,7",
        "LOCATION,Dublin,Airport,-,IRL,IWEC,039690,53.43,-6.25,0.0,85.0",
    ],
)
def test_a_location_line_may_have_one_more_field(epw, tmp_path, line):
    (path := tmp_path / "dublin.epw").write_text(line + "\n" + epw.read_text().partition("\n")[2])
    weather = read_weather(path)
    assert (weather.utc_offset_hours, round(weather.year.pressure_pa, -2)) == (0, 100_300)
