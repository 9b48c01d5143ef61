import pytest

from occupancy.campus.settings.energy import EnergySettings
from occupancy.errors import BadInput
from occupancy.storage.timetables import pack_timetable, unpack_timetable
from tests.training.reports.savings.small_campus import PRICES, timetable
from training.inputs.campus_file import read_campus
from training.reports.savings.assumptions import MEANINGS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('energy.system = "vrf"', "energy.system.*single_zone"),
        ("energy.heat_recovery = 70", "energy.heat_recovery.*0.95"),
        ("energy.heat_recovery = -0.1", "energy.heat_recovery"),
        ("energy.cooling_cop = 0", "energy.cooling_cop"),
        ("energy.cooling_cop = true", "energy.cooling_cop"),
        ("energy.cooling_cop = nan", "energy.cooling_cop"),
        ("energy.heating_efficiency = 80", "energy.heating_efficiency"),
        ("energy.heating_efficiency = 3", "heat pump"),
        ('energy.heating_fuel = "coal"', "energy.heating_fuel"),
        ("energy.prices.gas_therm = -1", "energy.prices.gas_therm"),
        ("energy.prices.oil_gallon = 3", "energy.prices.oil_gallon"),
        ('energy.fan_hours = ["07:00", "07:00"]', "energy.fan_hours.*equal"),
        ('energy.fan_hours = ["07:00", "25:00"]', "energy.fan_hours.*time of day"),
        ("energy.heating_setpoint_c = 70", "energy.heating_setpoint_c"),
        ("energy.heating_setpoint_c = 26", "heating_setpoint_c .26. is above cooling_setpoint_c"),
        ("zones.AHU.heating_efficiency = 3", "AHU.*heat pump"),
        ("zones.AHU.cooling_setpoint_c = 19", "AHU.*is above cooling_setpoint_c"),
    ],
)
def test_an_impossible_setting_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "campus.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_campus(tmp_path / "campus.toml")


def test_a_stored_zone_overrides_only_what_it_gives():
    energy = {"system": "single_zone", "heating_efficiency": 0.9, "heat_recovery": 0.5, **PRICES}
    zones = {
        "A": {"system": "vav", "prices": {"gas_therm": 2.0}},
        "B": {"heating_fuel": "electricity"},
    }
    campus = unpack_timetable(pack_timetable(timetable(energy=energy, zones=zones))).campus
    a, b = (campus.energy.for_zone(campus.zone_settings(name)) for name in "AB")
    assert (a.system, a.heat_recovery, a.heat_per_fuel) == ("vav", 0.5, 0.9)
    assert (a.prices.gas_therm, a.prices.electricity_kwh) == (2.0, 0.12)
    assert (b.system, b.heat_per_fuel) == ("single_zone", 1.0)


def test_every_setting_is_explained():
    assert MEANINGS.keys() == EnergySettings.model_fields.keys()
