"""A trend's cells: numbers with their units, states as words, and words for a failed sensor."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from occupancy.names import match_key
from occupancy.sensors.readings import AIRFLOW, GivenKind, stored_kind
from training.inputs.tables.cells.numbers import UnclearPoint, point_reader, read_amount

_STATES = {
    1: "on, true, yes, y, occupied, occ, active, motion, detected, present, presence",
    0: "off, false, no, n, unoccupied, un occupied, not occupied, unocc, vacant, inactive, clear, "
    "no motion, not detected, absent, idle, standby",
}
_STATE_OF = {match_key(word): on for on, words in _STATES.items() for word in words.split(",")}
# "Alarm" is not among them: a high CO2 reading is in alarm, and true. The last line has BACnet's
# other reliabilities, and its four status flags with any set but the first.
_FAILED = re.compile(
    r"no ?(data|value)|data loss|missing|\bbad\b|(?<!de)fault|fail|\bdown\b|stale|disabled|\bnull\b"
    r"|offline|unreliable|unavailable|unknown|out ?of ?service|comm\w* (loss|lost)|error|invalid"
    r"|overridden|\bnan\b|\?\?|\*f\*"
    r"|no ?(sensor|output)|(over|under|out ?of) ?range|(open|shorted) ?loop|tripped"
    r"|^\W*(?!\w+(\W+(f|false|0)){3}\W*$)[tf](rue|alse)?(\W+[tf](rue|alse)?){3}\W*$",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"\bno ?(fault|error|fail)\w*|(fault|overridden|service)\W{0,2}[=:] ?(false|0)\b", re.IGNORECASE
)
_STATUS = re.compile(
    r"\s*(\{.*\}.*|\[.*\]|\(.*\)|-N-|\*A\*|\b(ok|normal|alarm|good))$", re.IGNORECASE
)
_NUMBER = re.compile(r"([-\u2212]?)(\+?\d(?:[\d.,' ]*\d)?(?:[eE]\+?\d+)?) ?(\D*)")
_UNITS: dict[str, GivenKind] = {"ppm": "co2_ppm", "parts per million": "co2_ppm"}
_UNITS |= {"cfm": "outdoor_air_cfm", "l/s": "outdoor_air_ls"}
_UNITS |= dict.fromkeys(("people", "persons", "person", "occupants", "pax", "count"), "headcount")
_OTHER_UNITS = re.compile(
    r"[\u00b0\u00ba].*|deg.*|[fck]|%.*|percent|k?w[h]?|kva.*|[va]|m./[hs]|k?pa|psi|lu?x|ppb|rh",
    re.IGNORECASE,
)


class CellValue(NamedTuple):
    state: Literal["read", "blank", "failed", "unreadable"]
    number: float = 0.0
    unit: str = ""
    is_word: bool = False
    why_unreadable: str = "it is not a reading"


def says_failed(text: str) -> bool:
    """Whether a cell or a status says that its sensor has failed. `no-fault-detected` does not."""
    return bool(_FAILED.search(_DENIED.sub("", text.replace("-", " ").replace("_", " "))))


def read_value(text: str, plain: Callable[[str], str]) -> CellValue:
    """Read one cell. `plain` settles what the point in `1.200` means."""
    if not text:
        return CellValue("blank")
    if says_failed(text):
        return CellValue("failed")
    text = _STATUS.sub("", text)
    if (state := _STATE_OF.get(match_key(text))) is not None:
        return CellValue("read", state, is_word=True)
    if not (found := _NUMBER.fullmatch(text)):
        return CellValue("unreadable")
    try:
        number = read_amount(plain(found[2]))
    except UnclearPoint as error:
        return CellValue("unreadable", why_unreadable=str(error))
    except ValueError:
        return CellValue("unreadable")
    return CellValue("read", -number if found[1] else number, found[3].strip())


def read_values(texts: Sequence[str], are_airflows: bool = False) -> list[CellValue]:
    """Read a column's cells. Together they settle what a point means."""
    plain = point_reader(map(_bare_number, texts), are_airflows)
    return [read_value(text, plain) for text in texts]


def _bare_number(text: str) -> str:
    found = _NUMBER.fullmatch(_STATUS.sub("", text))
    return found[2] if found else ""


def is_airflow(kind: GivenKind | None) -> bool:
    return kind is not None and stored_kind(kind)[0] == AIRFLOW


def kind_of_unit(unit: str) -> GivenKind | None:
    return _UNITS.get(unit.lower())


def is_foreign(unit: str, kind: GivenKind | None) -> bool:
    """Whether a unit shows that a trend measures something else."""
    its_kind, kind = kind_of_unit(unit), "headcount" if kind == "devices" else kind
    if not its_kind:
        return bool(_OTHER_UNITS.fullmatch(unit))
    # A flow may as well be of supply air, so it must be named as outdoor air.
    return its_kind != kind if kind else is_airflow(its_kind)
