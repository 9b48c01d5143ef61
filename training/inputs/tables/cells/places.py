"""The building and room that cells name, if they name a room at all."""

import re
from collections.abc import Collection, Container

from occupancy.names import match_key
from training.inputs.places.words import has_digit

BARE_NUMBER = re.compile(r"[A-Z]?-?\d{1,5}[A-Z]?", re.IGNORECASE)
"""A room's number that says nothing of its building."""

SPREADSHEET_ERROR = re.compile(r"#(?:(?:DIV/0|REF|VALUE|NAME|NUM|NULL|SPILL|CALC)[!?]|N/A\b)")
LAB_WORD = re.compile(r"\blab[os]?\b|labor[a-zó]*|实验|實驗|実験|실험|лаборат", re.IGNORECASE)
_COMPUTERS = re.compile(
    r"comput|\bcomp\b|\bpcs?\b|\bmac\b|inform|bilgisayar|rechner", re.IGNORECASE
)

_ELSEWHERE = r"TB[ACD]|ONLINE|ON-LINE|REMOTE|VIRTUAL|ZOOM|INTERNET|DISTANCE|ASYNC\w*|WEB-BASED"
_FILLER = (
    r"COURSES?|CLASS(ES|ROOM)?|LEARNING|EDUCATION|ED|INSTRUCTION|DELIVERY|ONLY|SYNC\w*|LIVE|VIA"
    r"|MEETING|ROOM|BUILDING|LOCATION|CAMPUS|WEB|FULLY|SECTION|TEACHING|CANVAS|TEAMS|\d"
)
_NOWHERE = re.compile(
    rf"(({_FILLER})-)*({_ELSEWHERE})(-({_ELSEWHERE}|{_FILLER}))*|.*-TB[ACD]|TB[ACD]-.*"
    r"|(ONLINE|WEB-BASED|ASYNC\w*)(?!.*(\d\d|\b(LAB|CENTER|CENTRE|HALL|STUDIO)\b)).*"
    r"|.*-ASYNC\w*|(.*-)?ARR(ANGED?|NGD?)?|BY-ARR.*|(.*-)?TO-BE-.*"
    r"|(ON|OFF)-?(CA?MP(US)?|CAM|SITE)(-.*)?|ONL|ONLN"
    r"|NRR.*|PND.*|PENDING|NO-?ROOM.*|NO-MEETING.*|NOT?-ASSIGNED|UNASSIGNED|SEE-\D*|CONTACT-\D*"
    r"|HYBRID|IND(EPENDENT)?-STUDY|INTERN(SHIP)?"
    r"|TRAVEL|COURSE|ABROAD|DOES-NOT-MEET|CANCELL?ED|GENERAL-ASSIGNMENT.*"
)
_TO_BE_ANNOUNCED = re.compile(
    r"\b(TB[ACD]|to be (announced|arranged|assigned|confirmed|determined))\b", re.IGNORECASE
)
_NOWHERE_UNLESS_NUMBERED = {"WEB", "WWW", "NET", "NA", "OFF", "HOME", "FIELD", "RMT"}
_NO_ROOM_IN_PARTICULAR = re.compile(r"[A-Z]+-CAMPUS|(UNIDENTIFIED|UNKNOWN|UNSPECIFIED)\D*")
_ALTERNATIVES = re.compile(r" ?(?:[/&+,;()]| - |\b(?:and|or|via)\b) ?", re.IGNORECASE)
_SEVERAL = re.compile(r" ?(?:[,&+]| / |\band\b) ?", re.IGNORECASE)
_WHOLE_ROOM = re.compile(
    r"\b(?!(?:room|rm|floor|level|sala|aula|suite|(?-i:or|and|to|thru))\b|rm\d)"
    r"[a-z]{2,6}[- ]?[a-z]?\d{2,4}[a-z]?\b",
    re.IGNORECASE,
)
_ROOM_WORD = re.compile(r",? (?:room|rm\.?) (?=\S+$)|, | - ", re.IGNORECASE)
_NUMBER_FIRST = re.compile(r"([A-Z]{0,2}\d{2,4}[A-Z]?) ((?:\D+ )?[^\W\d]{4,}(?: \D+)?)")
_RUN_TOGETHER = re.compile(r"([^\W\d_]{2,})[-_/:]*(\d.*)|([^\W\d_]{2,})[-_/:]+(.*\d.*)")
_WITH_A_NOTE = re.compile(r"([^(),]*\d\w?) ?\([^()]*\),? ?")
_BETWEEN_ROOMS = re.compile(r"(?:(?<=\d\d)|(?<=\d\d[A-Z])|(?<=ARR|TBA)) ?(?=[A-Z][a-z]{2})")


def read_place(building: str, room: str, apart: bool) -> tuple[str, str]:
    """A building and a room, either of which may be empty.

    `apart` says that the building has a column of its own.
    """
    if not apart:
        return split_place(room)
    if building and room.lower().startswith(building.lower()):
        room = _without_building(room, building)
    return building, room if match_key(room) else ""


def is_nowhere(cell: str) -> bool:
    """Whether a fixed word says that a place is online, undecided or off the campus."""
    key = match_key(cell)
    is_plain = _NOWHERE.fullmatch(key) or _NO_ROOM_IN_PARTICULAR.fullmatch(key)
    return bool(is_plain) or key in _NOWHERE_UNLESS_NUMBERED


def decided_half(place: str) -> str:
    """What stands beside a `TBA`: `SCI` in `SCI TBA`, `101` in `TBA 101`. Empty without one."""
    rest, undecided = _TO_BE_ANNOUNCED.subn("", place)
    return " ".join(re.sub(r"(?i)\b(room|rm)\b", "", rest).split()) if undecided else ""


def is_laboratory(text: str) -> bool:
    return bool(LAB_WORD.search(text.replace("_", " "))) and not _COMPUTERS.search(text)


def is_elsewhere(building: str, room: str, split: tuple[str, str]) -> bool:
    """As `is_nowhere`, for a row's two cells and what `read_place` made of them."""
    is_unnumbered = match_key(split[0]) in _NOWHERE_UNLESS_NUMBERED and not has_digit(split[1])
    return (
        (building, room) == ("", "0")
        or is_unnumbered
        or is_nowhere(room)
        or bool(_NOWHERE.fullmatch(match_key(building)))
    )


def split_place(cell: str) -> tuple[str, str]:
    """A cell's building and room. The room is the last word, or the number in `320 Quarry Hall`."""
    cell = _ROOM_WORD.sub(" ", re.sub(r" [(\[].*[)\]]$", "", cell))
    if found := _NUMBER_FIRST.fullmatch(cell):
        return found[2], found[1]
    building, _, room = cell.rpartition(" ")
    if not building and (found := _RUN_TOGETHER.fullmatch(room)):
        return found[1] or found[3], found[2] or found[4]
    return (building, room) if match_key(room) else ("", building)


def listed_rooms(cell: str, others: Collection[str] = ()) -> list[str]:
    """Each room of `NH 388, SCI 12`, `NH388 SCI12` or `NH 388 & 390`. `Hall 2, Room 12` is one.

    Rooms without numbers count as a list if each is among `others`, the column's other cells.
    """
    if len(noted := _WITH_A_NOTE.findall(cell)) > 1 and not _WITH_A_NOTE.sub("", cell).strip():
        return noted
    slashed = cell.split("/")
    are_codes = all(re.fullmatch(r"[^\W\d]\w*\d\w?", each) for each in slashed)
    if are_codes and any(map(_RUN_TOGETHER.fullmatch, slashed)):
        return slashed
    if rooms := _without_separators(cell, others):
        return rooms
    whole, rest = _WHOLE_ROOM.findall(cell), re.findall(r"\w+", _WHOLE_ROOM.sub("", cell))
    if whole and len(whole + rest) > 1 and all(map(_NOWHERE.fullmatch, map(match_key, rest))):
        heads_others = (each.split(" ")[0] == whole[0] for each in others if each != cell)
        is_a_building = " ".join(whole) == cell and whole[0] not in others and any(heads_others)
        return [cell] if is_a_building else whole  # as in `Annex10 LB40`
    items = [item for item in _SEVERAL.split(cell) if not is_nowhere(item)]
    if len(items) > 1 and all(item in others for item in items):
        return items
    if len(items) < 2 or not all(re.search(r"\d\w?$", item) for item in items):
        return [cell]
    building, number = split_place(items[0])
    rooms = [items[0]]
    for item in items[1:]:
        own_building, own_number = split_place(item)
        if not own_building and abs(len(own_number) - len(number)) < 2 and len(number) > 1:
            rooms.append(f"{building} {own_number}".strip())
        elif own_building and building and not re.match(r"(?i)room|rm|floor|level|sala|aula", item):
            rooms.append(item)
        else:
            return [cell]
    return rooms


def _without_separators(cell: str, others: Container[str]) -> list[str]:
    """Rooms whose lines were joined, as in `North Hall 101Quarry Hall 12`.

    A space alone parts them only if each also stands alone: `Block 10 Suite 12` is one room.
    """
    items = _BETWEEN_ROOMS.split(cell)
    are_rooms = all(re.search(r"^\D.*\d\w?$", item) or is_nowhere(item) for item in items)
    are_apart = "".join(items) == cell or all(item in others for item in items)
    return items if len(items) > 1 and are_rooms and are_apart else []


def on_campus(cell: str) -> str:
    """The room of a class that is also taught online, as in `102 / Zoom`."""
    parts = [part for part in _ALTERNATIVES.split(cell) if part]
    real = [part for part in parts if not _NOWHERE.fullmatch(match_key(part))]
    if len(real) != 1 or len(parts) == 1 or re.search(r"(?i)\bTB[ACD]\b", cell):
        return cell
    return cell if is_nowhere(cell) and not re.search(r"\d", real[0]) else real[0]


def _without_building(room: str, building: str) -> str:
    """`101` from `SCI 101`, where the building is `SCI`."""
    between = (
        r"[-_ ,/:]+" if len(building) < 2 or building[-1].isdigit() else r"[-_ ,/:]*(?=\d)|[-_ ]+"
    )
    repeated = re.match(rf"{re.escape(building)}(?:{between})(?=\w)", room, re.IGNORECASE)
    return room[repeated.end() :] if repeated else room
