import datetime as dt
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy.campus.settings.energy import EnergySettings
from occupancy.storage.store import Store
from tests.running import run
from tests.shared_data import shared
from tests.training.reports.savings.small_campus import (
    DESIGN_CFM,
    VACANT_CFM,
    case_of,
    steady,
    timetable,
)
from training.reports.savings.from_store import estimate_store
from training.reports.savings.moist_air import humidity_at
from training.reports.savings.room_loads import RoomGains, setback_loads
from training.reports.savings.systems import system_loads
from training.reports.savings.weather import Outdoors, read_weather

SUNDAY = dt.date(2025, 10, 5)
SAVED_CFM_HOURS = 15 * (DESIGN_CFM - VACANT_CFM)
KW_PER_CFM_K = 1.08 * 1.8 / 3412 * 1.02
"""The handbook's 1.08 Btu/h for each cfm and °F, with 2% for the air's moisture."""


def vacant_day(weather=None, **energy):
    return case_of(timetable(energy=energy), SUNDAY, weather=weather).campus.saving


@pytest.mark.parametrize("system", ["single_zone", "vav"])
def test_the_reference_building_is_within_a_tenth_of_energyplus(system, tmp_path):
    reference = shared("reference/energy")
    settings = (reference / "campus.toml").read_text().replace('"vav"', f'"{system}"')
    (tmp_path / "campus.toml").write_text("area_multiplier = 1.3\n" + settings)
    files = [reference / "sections.csv", "--rooms", reference / "rooms.csv"]
    store = tmp_path / "store"
    run("import", *files, "--campus", tmp_path / "campus.toml", "--store", store).check_returncode()
    for city, by_system in json.loads((reference / "saved.json").read_text()).items():
        weather = read_weather(reference / f"{city}.epw.gz")
        ours = estimate_store(Store(store), weather, dt.date(2018, 1, 1)).campus.saving
        differences = [abs(getattr(ours, use) - kwh) for use, kwh in by_system[system].items()]
        assert sum(differences) < 0.1 * sum(by_system[system].values()), city


@pytest.mark.parametrize("recovery", [0.0, 0.6])
def test_in_deep_cold_a_vacant_room_saves_the_handbooks_heat(recovery):
    saving = vacant_day(system="single_zone", heat_recovery=recovery)
    expected = KW_PER_CFM_K * SAVED_CFM_HOURS * (21 + 10) * (1 - recovery)
    assert saving.heating_kwh == pytest.approx(expected, rel=0.01)
    assert (saving.cooling_kwh, saving.fan_kwh) == (0, 0)


def test_an_outdoor_air_units_fan_follows_the_curve_and_its_heat_is_made_up():
    saving, share = vacant_day(system="outdoor_air_unit"), VACANT_CFM / DESIGN_CFM
    full_kw = DESIGN_CFM * 0.00047195 * 1000 / 0.6 / 1000
    power = 0.04 + 0.088 * share - 0.073 * share**2 + 0.945 * share**3
    assert saving.fan_kwh == pytest.approx(15 * full_kw * (1 - power), rel=0.001)
    for_the_air = KW_PER_CFM_K * SAVED_CFM_HOURS * 31
    assert saving.heating_kwh == pytest.approx(for_the_air - saving.fan_kwh, rel=0.02)


def test_vav_saves_reheat_even_in_summer_unless_its_boxes_cannot_close():
    summer = steady(27, 0.012)
    assert vacant_day(summer).heating_kwh > 20
    fixed = vacant_day(summer, box_minimum_share=0.6)
    assert (fixed.heating_kwh, fixed.fan_kwh) == (0, 0)
    assert fixed.cooling_kwh > 0


def test_less_air_loses_free_cooling_only_without_an_economizer():
    settings = {"system": "single_zone", "equipment_w_per_m2": 500}
    assert vacant_day(steady(14, 0.006), **settings).cooling_kwh == 0
    assert vacant_day(steady(14, 0.006), economizer=False, **settings).cooling_kwh < -10


def test_humid_air_costs_its_moisture_unless_that_is_recovered():
    muggy = steady(24, humidity_at(24, 0.6, 101_325) + 0.005)
    kwh = SAVED_CFM_HOURS * 0.00047195 * 1.204 * 0.005 * 2501
    assert vacant_day(muggy, system="single_zone").cooling_kwh == pytest.approx(kwh, rel=0.01)
    halved = vacant_day(muggy, system="single_zone", moisture_recovery=0.5)
    assert halved.cooling_kwh == pytest.approx(kwh / 2, rel=0.01)


@given(
    system=st.sampled_from(["vav", "single_zone", "outdoor_air_unit"]),
    temperature_c=st.floats(-45, 50),
    relative_humidity=st.floats(0.01, 1),
    cfm=st.floats(0, 5000),
    gains_w=st.floats(0, 20_000),
    recovery=st.floats(0, 0.95),
    running=st.floats(0, 1),
)
def test_loads_are_finite_and_never_negative(
    system, temperature_c, relative_humidity, cfm, gains_w, recovery, running
):
    def cell(value):
        return np.full((1, 1, 1), value, np.float32)

    humidity = humidity_at(temperature_c, relative_humidity, 101_325)
    outdoors = Outdoors(cell(temperature_c)[0], cell(humidity)[0], cell(0)[0], 101_325)
    rooms = RoomGains(cell(1000), cell(435), cell(gains_w), cell(gains_w * 1e-7))
    plant = EnergySettings(system=system, heat_recovery=recovery)
    while_running = system_loads(rooms, cell(cfm), cell(running)[0], outdoors, plant)
    for watts in (*while_running, *setback_loads(rooms, outdoors, plant)):
        assert np.isfinite(watts).all()
        assert (watts >= 0).all()
