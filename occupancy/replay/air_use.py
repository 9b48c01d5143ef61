"""The outdoor air that rooms are asked for through the fan hours, and what it is for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from occupancy.replay.clocks import TimeClock
from occupancy.replay.stretches import Asked, Stretch
from occupancy.ventilation.room import design_air


class Purpose(NamedTuple):
    name: str
    setting: str
    """What governs it."""
    risk: str
    """The risk of lowering it."""


PURPOSES = {
    "floor_area": Purpose(
        "The floor area",
        "`area_ft2` and `space_type` in the room list",
        "Fumes from the building itself would build up. The standard asks for this air",
    ),
    "area_margin": Purpose(
        "The margin on floor area", "`area_multiplier`", "A LEED building would lose its credit"
    ),
    "minimum": Purpose(
        "Rooms' minimums",
        "`minimum_outdoor_air_cfm` in the room list",
        "Exhausts would lack make-up air, and pressures could reverse",
    ),
    "people": Purpose(
        "The people expected",
        "None. A counter that has proved itself lowers it",
        "Those who come would be short of air",
    ),
    "margin": Purpose(
        "The margin on people",
        "`safety_multiplier` and `quantile`",
        "Late additions and guests would have no air",
    ),
    "drop_in": Purpose(
        "Drop-in use",
        "`vacant_share`, `open_hours` and `weekend_hours`; or a proven presence sensor",
        "People who use a room without booking it would be short of air",
    ),
    "lead_and_linger": Purpose(
        "Lead and linger",
        "`lead_minutes` and `linger_minutes`",
        "Classes would begin in stale air, and those who stay on would lose theirs",
    ),
    "doubt": Purpose(
        "Rooms in doubt",
        "`timetable_complete`, `[terms]`, `[periods]` and fresh sources",
        "A booking that no source holds would get only drop-in air",
    ),
    "laboratories": Purpose(
        "Laboratories",
        "`space_type` in the room list, or `set_back_labs`",
        "Fume hoods would lack make-up air, and fumes could spread",
    ),
}


@dataclass
class AirUse:
    """Some rooms' air, summed through the fan hours. Airflows are in cfm-hours."""

    room_hours: float = 0
    design: float = 0
    booked_at_design: float = 0
    """With design airflow whenever a room is booked, and Roomcast's answer otherwise."""
    purposes: dict[str, float] = field(default_factory=lambda: dict.fromkeys(PURPOSES, 0.0))
    doubted_hours: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    doubted_air: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """These two are by reason. The air is what is asked beyond the floor area and the people."""

    @property
    def asked(self) -> float:
        return sum(self.purposes.values())


def air_use(
    stretches: Iterable[Stretch], clock: TimeClock, times: Mapping[int, int] | None = None
) -> AirUse:
    """Sum some stretches' air. `times` says how many days each day stands for, if not just one."""
    hours: dict[Asked, float] = defaultdict(float)
    for day, start, end, asked in stretches:
        if length := clock.hours_on(day, start, end):
            hours[asked] += length * (times[day] if times else 1)
    use = AirUse()
    for asked, length in hours.items():
        design, parts = design_air(asked.space).cfm, _by_purpose(asked)
        use.room_hours += length
        use.design += design * length
        use.booked_at_design += (design if asked.occupied else asked.cfm) * length
        for purpose, cfm in parts:
            use.purposes[purpose] += cfm * length
        if asked.reason:
            use.doubted_hours[asked.reason] += length
            use.doubted_air[asked.reason] += parts[-1][1] * length
    return use


def summed(uses: Iterable[AirUse]) -> AirUse:
    total = AirUse()
    for use in uses:
        total.room_hours += use.room_hours
        total.design += use.design
        total.booked_at_design += use.booked_at_design
        for name in ("purposes", "doubted_hours", "doubted_air"):
            for key, amount in getattr(use, name).items():
                getattr(total, name)[key] += amount
    return total


@lru_cache(maxsize=1 << 14)
def _by_purpose(asked: Asked) -> list[tuple[str, float]]:
    """Split an answer's air by purpose.

    Each takes what it needs beyond those before it, and the last takes the rest.
    """
    space, per_person = asked.space, asked.space.cfm_per_person
    floor = space.cfm_per_ft2 * space.area_ft2
    area = floor if asked.reason else floor * space.area_multiplier
    needs = {"floor_area": floor, "area_margin": area, "people": area + per_person * asked.people}
    needs["minimum"] = space.minimum_cfm
    if asked.reason:
        last = "laboratories" if asked.reason == "laboratory" else "doubt"
    else:
        needs["margin"] = area + per_person * asked.with_margin
        needs["drop_in"] = area + per_person * asked.dropping_in
        last = "lead_and_linger" if asked.occupied else "drop_in"
    parts, given = [], 0.0
    for purpose, cfm in (*needs.items(), (last, asked.cfm)):
        more = max(min(cfm, asked.cfm) - given, 0)
        parts.append((purpose, more))
        given += more
    return parts
