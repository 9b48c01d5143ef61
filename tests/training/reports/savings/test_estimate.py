import datetime as dt
from math import isnan

import pytest

from tests.training.reports.savings.small_campus import (
    DESIGN_CFM,
    MONDAY,
    PRICES,
    VACANT_CFM,
    case_of,
    meeting,
    room,
    timetable,
)
from training.reports.savings.saving import Saving, total

LAB = room(9, space_type="laboratory")


def by_name(case, grouping="room"):
    return {row.name: row.saving for row in case.rows[grouping]}


def opportunity(case, key):
    (found,) = (each for each in case.opportunities if each.step.key == key)
    return found


def test_fuel_money_and_carbon_follow_from_the_loads():
    saving = case_of(timetable(energy=PRICES)).campus.saving
    assert saving.gas_therms == pytest.approx(saving.heating_kwh / 0.8 / 29.3071)
    assert saving.electricity_kwh == pytest.approx(saving.cooling_kwh / 4 + saving.fan_kwh)
    assert saving.cost == pytest.approx(0.12 * saving.electricity_kwh + 1.1 * saving.gas_therms)
    assert saving.kg_co2 == pytest.approx(0.35 * saving.electricity_kwh + 5.3 * saving.gas_therms)


def test_a_heat_pump_needs_no_gas_price_and_district_heat_needs_its_own():
    energy = {"system": "single_zone", "prices": {"electricity_kwh": 0.2}}
    pump = energy | {"heating_fuel": "electricity", "heating_efficiency": 3}
    saving = case_of(timetable(energy=pump)).campus.saving
    assert (saving.gas_therms, saving.cost) == (0, pytest.approx(0.2 * saving.heating_kwh / 3))
    district = case_of(timetable(energy=energy | {"heating_fuel": "district"}))
    assert district.campus.saving.district_kwh == pytest.approx(saving.heating_kwh)
    assert isnan(district.campus.saving.cost)
    assert any("district_kwh" in note for note in district.notes)


def test_the_air_saved_is_against_design_through_the_fan_hours():
    case = case_of(timetable())
    asked = 14 * VACANT_CFM + (7.5 * 26 + 60)
    assert case.campus.outdoor_air_share == pytest.approx(1 - asked / (15 * DESIGN_CFM))


def test_a_rooms_own_design_airflow_is_its_baseline():
    case = case_of(timetable([room(1, design_outdoor_air_cfm=800)]))
    assert case.campus.design_cfm_hours == pytest.approx(15 * 800)


def test_days_without_a_timetable_save_nothing_and_are_counted():
    case = case_of(timetable(), dt.date(2025, 12, 1), days=40)
    assert case.days_without_timetable == 35
    assert case.campus.saving[:3] == case_of(timetable(), dt.date(2025, 12, 1), 5).campus.saving[:3]
    assert case.months[1].saving[:3] == (0, 0, 0)


@pytest.mark.parametrize("system", ["vav", "single_zone", "outdoor_air_unit"])
def test_each_room_on_an_air_handler_gets_its_own_due(system):
    """A laboratory saves nothing, and a room that is full all day costs energy."""
    quiet, full = room(1), room(2)
    classes = [meeting(quiet), meeting(LAB), meeting(full, 49, start=7 * 60, end=22 * 60)]
    case = case_of(timetable([quiet, full, LAB], classes, energy={"system": system}))
    saved = by_name(case)
    assert saved["SCI-1"].energy_kwh > 0 > saved["SCI-2"].energy_kwh
    assert saved["SCI-9"].energy_kwh == 0
    assert [row.name for row in case.ranked("room")] == ["SCI-1", "SCI-9", "SCI-2"]


def test_rooms_zones_buildings_and_months_all_sum_to_the_campus():
    rooms = [room(1), room(2, zone=""), room(3, "ART"), room(4, "ART", zone="B")]
    case = case_of(timetable(rooms, energy=PRICES), dt.date(2025, 9, 20), days=20)
    assert set(by_name(case, "zone")) == {"AHU", "B", "SCI (no zone)"}
    for rows in (*case.rows.values(), case.months):
        assert total(row.saving for row in rows) == pytest.approx(case.campus.saving)


def test_a_zone_has_its_own_system_and_hours():
    rooms = [room(1), room(2, zone="b")]
    zones = {"B": {"system": "single_zone", "fan_hours": ["08:00", "12:00"]}}
    case = case_of(timetable(rooms, zones=zones))
    assert by_name(case)["SCI-1"].fan_kwh > 0 == by_name(case)["SCI-2"].fan_kwh
    assert case.campus.design_cfm_hours == pytest.approx((15 + 4) * DESIGN_CFM)
    assert any('zones.b.system = "single_zone"' in str(each) for each in case.assumptions)


def test_the_alternatives_are_on_the_same_hours():
    case = case_of(timetable([room(1), LAB]))
    air = {each.key: each.row.saving.outdoor_air_cfm_hours for each in case.alternatives}
    assert air == pytest.approx(
        {
            "design_plus_30": -0.3 * 15 * DESIGN_CFM,
            "bookings_alone": 14 * (DESIGN_CFM - 60),
            "bookings_with_drop_in": 14 * (DESIGN_CFM - VACANT_CFM),
            "ideal_co2": 15 * (DESIGN_CFM - 60) - 7.5 * 20,
        },
        rel=1e-4,
    )


def test_the_range_holds_the_estimate_and_narrows_as_inputs_are_given():
    unsure = case_of(timetable(), days=80)
    given = {"system": "vav", "box_minimum_share": 0, "supply_air_c": 12.8}
    measured = [room(1, design_outdoor_air_cfm=DESIGN_CFM)]
    sure = case_of(timetable(measured, energy=given), days=80)
    assert sure.campus.saving.energy_kwh == pytest.approx(unsure.campus.saving.energy_kwh)
    energy = [
        each.energy_kwh
        for each in (unsure.low, sure.low, sure.campus.saving, sure.high, unsure.high)
    ]
    assert energy == sorted(set(energy))


def test_the_steps_still_to_be_had_add_up_to_what_taking_them_gives():
    untyped = room(2, "ART", space_type="", hosts_labs=True)
    classes = [meeting(room(1)), meeting(untyped, component="lab"), meeting(LAB)]
    today = case_of(timetable([room(1), untyped, LAB], classes, timetable_complete=["ART"]), days=7)
    done = case_of(timetable([room(1), room(2, "ART"), LAB], classes), days=7)
    complete, typed = (opportunity(today, key) for key in ("declare_complete", "type_rooms"))
    assert (list(complete.places), list(typed.places)) == (["SCI"], ["ART-2"])
    gained = total([today.campus.saving, complete.high, typed.high])
    assert gained.energy_kwh == pytest.approx(done.campus.saving.energy_kwh)


def test_a_feed_adds_at_most_the_vacant_days_between_terms():
    between_terms = case_of(timetable(), dt.date(2025, 12, 7))
    vacant = case_of(timetable(), dt.date(2025, 10, 5)).campus.saving
    assert between_terms.campus.saving.energy_kwh == 0
    assert opportunity(between_terms, "add_feed").high[:3] == pytest.approx(vacant[:3])


def test_counting_is_offered_for_the_ten_largest_halls_from_the_fourth_week():
    halls = [room(number, seats=90 + 10 * number) for number in range(13)]
    table = timetable(halls, [meeting(hall, 79) for hall in halls])
    counting = opportunity(case_of(table), "count_halls")
    assert set(counting.places) == {f"SCI-{number}" for number in range(3, 13)}
    people_cfm = 10 * 7.5 * 104
    assert counting.low.outdoor_air_cfm_hours == pytest.approx(0.1 * people_cfm, rel=1e-3)
    assert counting.high.outdoor_air_cfm_hours == pytest.approx(0.6 * people_cfm, rel=1e-3)
    first_week = case_of(table, dt.date(2025, 8, 25))
    assert "count_halls" not in [each.step.key for each in first_week.opportunities]


def test_stopping_when_vacant_saves_what_was_offered():
    clocked = case_of(timetable())
    stopping = case_of(timetable(zones={"AHU": {"stop_when_vacant": True}}))
    assert stopping.campus.saving.outdoor_air_cfm_hours == pytest.approx(15 * DESIGN_CFM - 255)
    offered = opportunity(clocked, "stop_when_vacant").high
    assert total([clocked.campus.saving, offered])[:3] == pytest.approx(stopping.campus.saving[:3])


def test_no_stop_is_counted_while_a_room_is_in_doubt():
    zones = {"AHU": {"stop_when_vacant": True, "fan_hours": ["00:00", "24:00"]}}
    case = case_of(timetable([room(1), LAB], zones=zones))
    assert by_name(case)["SCI-9"][:3] == Saving()[:3]


def test_a_class_after_the_time_clock_costs_energy_only_where_roomcast_starts_the_fans():
    late = [meeting(room(1), start=22 * 60, end=23 * 60)]
    vacant = case_of(timetable(), MONDAY - dt.timedelta(1)).campus.saving
    clocked = case_of(timetable(meetings=late))
    driven = case_of(timetable(meetings=late, zones={"AHU": {"schedule": "1:1@127.0.0.1"}}))
    assert clocked.campus.saving.outdoor_air_cfm_hours == vacant.outdoor_air_cfm_hours
    assert any("1 room-hours outside the fan hours" in note for note in clocked.notes)
    assert driven.campus.saving.outdoor_air_cfm_hours == pytest.approx(
        vacant.outdoor_air_cfm_hours - 255
    )
    assert driven.campus.saving.energy_kwh < clocked.campus.saving.energy_kwh
