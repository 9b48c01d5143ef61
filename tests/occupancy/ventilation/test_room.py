"""Expected values are worked examples of ASHRAE 62.1's and EN 16798-1's formulas."""

from decimal import Decimal

import pytest

from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.ventilation.room import (
    LS_PER_CFM,
    M2_PER_FT2,
    RATES,
    air_for,
    describe_space,
    design_headcount,
)


def space(rates=RATES, area_multiplier=1, **facts):
    return describe_space(Room("A-1", "A", "1", 40, **facts), rates, area_multiplier)


@pytest.mark.parametrize(
    ("upper", "multiplier", "design"),
    [(10, "1.3", 13), (50, "1.1", 55), (1, "1.3", 2), (0, "1.3", 0)],
)
def test_the_design_headcount_is_rounded_up_in_decimal(upper, multiplier, design):
    assert design_headcount(upper, Decimal(multiplier)) == design


def test_a_classroom_of_900_square_feet_with_32_people_needs_428_cfm():
    air = air_for(32, space(space_type="classroom", area_ft2=900), Decimal(1))
    assert air.cfm == pytest.approx(428)


@pytest.mark.parametrize(("area_multiplier", "area_cfm"), [(1, 60), (1.3, 78)])
def test_each_part_has_its_own_multiplier(area_multiplier, area_cfm):
    room = space(area_ft2=1000, area_multiplier=area_multiplier)
    assert air_for(40, room, Decimal("1.3"))[2:] == pytest.approx((390, area_cfm))


def test_a_campus_may_set_metric_rates():
    campus = CampusSettings(ventilation={"classroom": {"ls_per_person": 7, "ls_per_m2": 0.7}})
    room = space(campus.rates, space_type="classroom", area_ft2=56 / M2_PER_FT2)
    assert air_for(30, room, Decimal(1)).cfm * LS_PER_CFM == pytest.approx(249.2)


def test_guesses_are_on_the_high_side_and_warn():
    assert space().area_ft2 == 40 * 25
    assert space().warnings == ("space_type_assumed", "area_estimated")
    assert space(hosts_labs=True)[:4] == ("laboratory", 10, 0.18, 40 * 40)
