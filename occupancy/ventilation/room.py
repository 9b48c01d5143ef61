"""From a headcount to breathing-zone outdoor air: ASHRAE 62.1's Rp * people + Ra * area."""

from decimal import Decimal
from math import ceil
from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.vocabulary import spellings
from occupancy.meeting import Forecast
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


class Airflow(NamedTuple):
    people_cfm: float
    area_cfm: float


def in_unit(cfm: float, unit: str) -> float:
    """An airflow in the unit that a campus has chosen for its pages."""
    return cfm if unit == "cfm" else cfm * LS_PER_CFM


def describe_space(room: Room, rates: dict[str, Rates]) -> Space:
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
    return Space(space_type, per_person, per_ft2, area_ft2, warnings)


def design_headcount(upper_headcount: int, multiplier: Decimal) -> int:
    """The headcount to ventilate for. Decimal, since in floats 50 x 1.1 rounds up to 56."""
    return ceil(upper_headcount * multiplier)


def outdoor_air(design_headcount: int, space: Space, multiplier: Decimal) -> Airflow:
    """Outdoor air in cfm. The headcount carries the multiplier, so only the area takes it here."""
    return Airflow(
        people_cfm=space.cfm_per_person * design_headcount,
        area_cfm=space.cfm_per_ft2 * space.area_ft2 * float(multiplier),
    )


def design_airflow_cfm(room: Room, space: Space) -> float:
    """What the building gives a room without Roomcast: the baseline of every saving."""
    return room.design_outdoor_air_cfm or sum(outdoor_air(room.room_capacity, space, Decimal(1)))


def reaches_design_airflow(upper: int, room: Room, space: Space, multiplier: Decimal) -> bool:
    """Whether a valid answer for so many people gives as much air as a BMS gives a fallback."""
    asked = outdoor_air(design_headcount(upper, multiplier), space, multiplier)
    return sum(asked) >= design_airflow_cfm(room, space)


def delivered_cfm(forecast: Forecast, room: Room, space: Space, multiplier: Decimal) -> float:
    """What a BMS gives a room on an answer: design airflow, unless the answer is valid."""
    if forecast.basis == "fallback":
        return design_airflow_cfm(room, space)
    return sum(outdoor_air(design_headcount(forecast.upper, multiplier), space, multiplier))
