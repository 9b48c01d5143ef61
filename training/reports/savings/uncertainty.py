"""How far the saving moves when each uncertain input is changed in turn."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.replay.air_handlers import AirHandler
from training.reports.savings.heat_balance import HeatBalance
from training.reports.savings.saving import Saving, priced, total

SAMPLE_EVERY = 5
"""One day in so many is sampled. It shares no factor with 7, so all weekdays are sampled alike."""
MIN_SAMPLE_DAYS = 14
AIRFLOW_ERROR = 0.2
EFFICIENCY_ERROR = 0.15
MODEL_ERROR = 0.1


class Input(NamedTuple):
    name: str
    tried: str
    """The other values that are tried."""
    settled_by: str
    """How to take it out of the range; empty if nothing does."""


class Swing(NamedTuple):
    """The furthest that one input moves each figure, down and up."""

    input: Input
    down: Saving
    up: Saving


SYSTEM = Input("The kind of system", "each of the other two", "Set `system`")
AIRFLOW = Input(
    "The outdoor air that rooms get today",
    f"{AIRFLOW_ERROR:.0%} less and more than the standard's figure",
    "Give `design_outdoor_air_cfm` in the room list",
)
BOX_MINIMUM = Input(
    "How far VAV boxes can close", "no further than 30% of full flow", "Set `box_minimum_share`"
)
SUPPLY_AIR = Input("The supply air's temperature", "15.5 °C", "Set `supply_air_c`")
COIL = Input("The kind of cooling coil", "chilled water", "Set `cooling_coil`")
GAINS = Input("Heat from lights, equipment and sun", "half as much, and half as much again", "")
EFFICIENCY = Input(
    "The efficiency of heating and cooling", f"{EFFICIENCY_ERROR:.0%} worse and better", ""
)
MODEL = Input("The heat balance itself", f"{MODEL_ERROR:.0%} less and more", "")

Changes = dict[tuple[Input, int], Saving]
"""The change in the saving, for each input and each of the values tried for it."""


def changes(handler: AirHandler, balance: HeatBalance, saving: Saving) -> Changes:
    """How each input moves one air handler's saving. A new balance takes a sample of the days."""
    days = len(balance.running)
    step = SAMPLE_EVERY if days >= SAMPLE_EVERY * MIN_SAMPLE_DAYS else 1
    sample = balance.on(np.arange(step // 2, days, step))
    usual, scale = sample.saving(), days / len(sample.running)
    found = {
        (uncertain, number): varied.saving().less(usual).times(scale)
        for uncertain, vary in _VARIATIONS.items()
        for number, varied in enumerate(vary(handler, sample))
    }
    for number, sign in enumerate((-1, 1)):
        found[MODEL, number] = saving.times(sign * MODEL_ERROR)
        efficiency = 1 + sign * EFFICIENCY_ERROR
        found[EFFICIENCY, number] = _at_efficiency(handler, saving, efficiency).less(saving)
    return found


def swings(of_each_handler: Iterable[Changes]) -> list[Swing]:
    """Each input's swing for the campus, if it is wrong in the same way on every air handler."""
    summed: dict[Input, dict[int, list[Saving]]] = {}
    for found in of_each_handler:
        for (uncertain, number), change in found.items():
            summed.setdefault(uncertain, {}).setdefault(number, []).append(change)
    result = []
    for uncertain, by_value in summed.items():
        table = np.array([Saving(), *map(total, by_value.values())])
        down, up = table.min(axis=0).tolist(), table.max(axis=0).tolist()
        result.append(Swing(uncertain, Saving(*down), Saving(*up)))
    return result


def low_and_high(saving: Saving, found: list[Swing]) -> tuple[Saving, Saving]:
    low = _end_of_range(saving, -1, {swing.input: swing.down for swing in found})
    high = _end_of_range(saving, 1, {swing.input: swing.up for swing in found})
    return low, high


def _end_of_range(saving: Saving, direction: int, moves: dict[Input, Saving]) -> Saving:
    """The low (`direction` -1) or the high (+1) end of the range.

    The system's inputs move the saving first, and the rest then move it in proportion.
    Within each group, swings add as a root sum of squares. A system cannot both be of another
    kind and be a VAV system with other settings, so only the larger of those two counts.
    """

    def together(inputs: Iterable[Input]) -> Floats:
        table = [Saving(), *(moves[each] for each in inputs if each in moves)]
        return np.asarray(np.linalg.norm(table, axis=0))

    of_vav, usual = (BOX_MINIMUM, SUPPLY_AIR, COIL), np.array(saving)
    moved = usual + direction * np.maximum(together([SYSTEM]), together(of_vav))
    proportion = np.divide(moved, usual, out=np.ones_like(usual), where=usual > 0)
    others = together(each for each in moves if each not in (SYSTEM, *of_vav))
    return Saving(*(moved + direction * others * np.clip(np.abs(proportion), 0, 1)).tolist())


def _at_efficiency(handler: AirHandler, saving: Saving, factor: float) -> Saving:
    plant = handler.plant
    heating = plant.heat_per_fuel * factor
    if plant.heat_per_fuel <= 1:
        heating = min(heating, 1)
    changed = {"heating_efficiency": heating, "cooling_cop": plant.cooling_cop * factor}
    loads = saving.heating_kwh, saving.cooling_kwh, saving.fan_kwh, saving.outdoor_air_cfm_hours
    return priced(loads, plant.model_copy(update=changed))


def _with(balance: HeatBalance, **settings: object) -> HeatBalance:
    return replace(balance, plant=balance.plant.model_copy(update=settings))


def _other_systems(handler: AirHandler, balance: HeatBalance) -> Iterator[HeatBalance]:
    if "system" not in handler.plant.model_fields_set:
        yield _with(balance, system="single_zone")
        yield _with(balance, system="outdoor_air_unit")


def _other_airflows(handler: AirHandler, balance: HeatBalance) -> Iterator[HeatBalance]:
    hours = balance.hours
    assumed = np.array([not room.design_outdoor_air_cfm for room in handler.rooms])
    for sign in (-1, 1) if assumed.any() else ():
        more = sign * AIRFLOW_ERROR * hours.design_cfm * assumed[:, None, None]
        changed = hours._replace(
            design_cfm=hours.design_cfm + more,
            roomcast_cfm=hours.roomcast_cfm + more * (1 - hours.valid),
        )
        yield replace(balance, hours=changed)


def _other_gains(handler: AirHandler, balance: HeatBalance) -> Iterator[HeatBalance]:
    plant = handler.plant
    for factor in (0.5, 1.5):
        yield _with(
            balance,
            equipment_w_per_m2=factor * plant.equipment_w_per_m2,
            solar_aperture=factor * plant.solar_aperture,
        )


_Vary = Callable[[AirHandler, HeatBalance], Iterator[HeatBalance]]


def _unless_given_for_vav(name: str, value: object) -> _Vary:
    def vary(handler: AirHandler, balance: HeatBalance) -> Iterator[HeatBalance]:
        if handler.plant.system == "vav" and name not in handler.plant.model_fields_set:
            yield _with(balance, **{name: value})

    return vary


_VARIATIONS: dict[Input, _Vary] = {
    SYSTEM: _other_systems,
    AIRFLOW: _other_airflows,
    BOX_MINIMUM: _unless_given_for_vav("box_minimum_share", 0.3),
    SUPPLY_AIR: _unless_given_for_vav("supply_air_c", 15.5),
    COIL: _unless_given_for_vav("cooling_coil", "chilled_water"),
    GAINS: _other_gains,
}
