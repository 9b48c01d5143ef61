"""From a headcount to breathing-zone outdoor air: ASHRAE 62.1's Rp * people + Ra * area."""

from decimal import Decimal
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.vocabulary import spellings
from occupancy.names import match_key

LS_PER_CFM = 0.47194745
M2_PER_FT2 = 0.09290304
MIN_FT2_A_SEAT = 25


class Rates(NamedTuple):
    cfm_per_person: float
    cfm_per_ft2: float
    people_per_1000_ft2: float


DEFAULT_SPACE_TYPE = "lecture_classroom"
LABORATORY = "laboratory"

RATES = {
    DEFAULT_SPACE_TYPE: Rates(7.5, 0.06, 65),
    "lecture_hall": Rates(7.5, 0.06, 150),
    "classroom": Rates(10, 0.12, 35),
    LABORATORY: Rates(10, 0.18, 25),
    "computer_lab": Rates(10, 0.12, 25),
    "art_studio": Rates(10, 0.18, 20),
    "workshop": Rates(10, 0.18, 20),
    "music_theatre_dance": Rates(10, 0.06, 35),
    "assembly": Rates(7.5, 0.06, 100),
    "conference": Rates(5, 0.06, 50),
    "office": Rates(5, 0.06, 5),
}

# Registrars' room codes. The numbers are room-use codes of the US facilities inventory (FICM).
_ROOM_CODES = {
    DEFAULT_SPACE_TYPE: "CSRM, CLRM, CLSRM, CLS, CLAS, CLASS, GP, GPC, general classroom, "
    "general purpose, general purpose classroom, seminar, seminar room, SEM, SEMR, LEC, lecture, "
    "lecture room, 110",
    "lecture_hall": "LH, LCTR, LECH, lecture theatre, lecture theater",
    LABORATORY: "LAB, LABS, RSRC, classlab, wet lab, science lab, teaching lab, "
    "class lab, class laboratory, "
    "research lab, open lab, 210, 220, 250",
    "computer_lab": "COMP, CMPL, CMLB, CLAB, PC lab, computer, "
    "computer classroom, computer laboratory",
    "art_studio": "ART, ARTG, studio, STU, STUD, STDO",
    "workshop": "SHOP, MCHS, wood shop, metal shop, machine shop",
    "music_theatre_dance": "MUSI, music, music room, dance, dance studio, theatre, theater, THTR, "
    "rehearsal, music theater dance",
    "assembly": "AUD, AUDT, MULT, auditorium, multipurpose, 610",
    "conference": "CONF, CNFR, conference room, meeting room, 350, 680",
    "office": "OFFC, OFC, offices, 310",
}
_SPACE_TYPES = spellings({name: _ROOM_CODES.get(name, name) for name in RATES})


def space_type_of(code: str) -> str | None:
    """The space type that a name or a registrar's room code stands for."""
    return _SPACE_TYPES.get(match_key(code))


class Space(NamedTuple):
    """All that ventilation needs to know of a room, with a warning for each guess."""

    space_type: str
    cfm_per_person: float
    cfm_per_ft2: float
    area_ft2: float
    warnings: tuple[str, ...]
    seats: int
    listed_design_cfm: float
    """The room list's design airflow, or 0."""
    minimum_cfm: float
    area_multiplier: float


class Air(NamedTuple):
    """The people to ventilate for, and the two parts of their outdoor air."""

    design_headcount: int
    multiplier: float
    people_cfm: float
    area_cfm: float

    @property
    def cfm(self) -> float:
        return self.people_cfm + self.area_cfm

    def at_least(self, other: "Air") -> "Air":
        """The larger of two airs in headcount, people's part and total. The rest is the area's."""
        headcount = max(self.design_headcount, other.design_headcount)
        people_cfm = max(self.people_cfm, other.people_cfm)
        area_cfm = max(self.cfm, other.cfm) - people_cfm
        return Air(headcount, self.multiplier, people_cfm, area_cfm)


def in_unit(cfm: float, unit: str) -> float:
    """An airflow in the unit that a campus has chosen for its pages."""
    return cfm if unit == "cfm" else cfm * LS_PER_CFM


def describe_space(room: Room, rates: dict[str, Rates], area_multiplier: float) -> Space:
    """A room's rates and area. What is not known is guessed, on the high side."""
    space_type, area_ft2 = room.space_type, room.area_ft2
    warnings: tuple[str, ...] = ("seats_estimated",) if room.seats_estimated else ()
    if not space_type:
        space_type = LABORATORY if room.hosts_labs else DEFAULT_SPACE_TYPE
        warnings += ("space_type_assumed",)
    per_person, per_ft2, density = rates[space_type]
    if not area_ft2:
        area_ft2 = room.room_capacity * max(1000 / density, MIN_FT2_A_SEAT)
        warnings += ("area_estimated",)
    return Space(
        space_type=space_type,
        cfm_per_person=per_person,
        cfm_per_ft2=per_ft2,
        area_ft2=area_ft2,
        warnings=warnings,
        seats=room.room_capacity,
        listed_design_cfm=room.design_outdoor_air_cfm,
        minimum_cfm=room.minimum_outdoor_air_cfm,
        area_multiplier=area_multiplier,
    )


def design_headcount(upper_headcount: int, multiplier: Decimal) -> int:
    """The headcount to ventilate for. Decimal, since in floats 50 x 1.1 rounds up to 56."""
    return ceil(upper_headcount * multiplier)


@lru_cache(maxsize=65_536)
def air_for(upper_headcount: int, space: Space, multiplier: Decimal) -> Air:
    """Outdoor air in cfm. What a room's minimum adds counts as the area's part."""
    people = design_headcount(upper_headcount, multiplier)
    people_cfm = space.cfm_per_person * people
    area_cfm = space.cfm_per_ft2 * space.area_ft2 * space.area_multiplier
    return Air(people, float(multiplier), people_cfm, max(area_cfm, space.minimum_cfm - people_cfm))


@lru_cache(maxsize=16_384)
def design_air(space: Space) -> Air:
    """What the building gives a room without Roomcast: the baseline of every saving.

    What the room list gives above the formula counts as the area's part. Less shrinks both parts.
    """
    air = air_for(space.seats, space._replace(area_multiplier=1), Decimal(1))
    if not space.listed_design_cfm:
        return air
    cfm = max(space.listed_design_cfm, space.minimum_cfm)
    people_cfm = air.people_cfm * min(cfm / air.cfm, 1)
    return air._replace(people_cfm=people_cfm, area_cfm=cfm - people_cfm)
