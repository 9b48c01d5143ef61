"""The building and room that cells name, if they name a room at all."""

import re

from occupancy.campus.settings.campus import CampusSettings
from occupancy.names import match_key

_NOWHERE = re.compile(
    r"(.*-)?(TB[AD]|ONLINE|ON-LINE|REMOTE|VIRTUAL|ZOOM|INTERNET|DISTANCE|ASYNC\w*|WEB-BASED)(-.*)?"
    r"|ARR(ANGED?|NGD?)?|BY-ARR.*|TO-BE-.*|(ON|OFF)-?(CA?MP(US)?|CAM|SITE)(-.*)?|ONL|ONLN|NRR.*"
    r"|PND.*|PENDING|NO-?ROOM.*|NO-MEETING.*|NOT?-ASSIGNED|UNASSIGNED|SEE-.*|CONTACT-.*|TRAVEL"
    r"|COURSE|ABROAD|DOES-NOT-MEET|CANCELL?ED|GENERAL-ASSIGNMENT.*"
)
_NOWHERE_UNLESS_NUMBERED = {"WEB", "WWW", "NET", "NA", "OFF", "HOME", "FIELD"}
_ROOM_WORD = re.compile(r",? (?:room|rm\.?) (?=\S+$)|, | - ", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"([^\W\d_]{2,})[-_/:]?(\d.*)|([^\W\d_]{2,})[-_/:](.*\d.*)")


def read_place(building: str, room: str, apart: bool, campus: CampusSettings) -> tuple[str, str]:
    """Two empty names for no room. `apart` says that the building has a column of its own."""
    building, room = " ".join(building.split()), " ".join(room.split())
    names = [match_key(name) for name in (building, room, f"{building} {room}")]
    if not apart:
        building, room = _split(room)
    building_key = match_key(building)
    if (
        not match_key(room)
        or any(map(_NOWHERE.fullmatch, names[:2]))
        or {building_key, *names} & set(map(match_key, campus.files.not_rooms))
        or (_NOWHERE_UNLESS_NUMBERED & {building_key, names[1]} and not re.search(r"\d", room))
    ):
        return "", ""
    return campus.building(building), room


def _split(cell: str) -> tuple[str, str]:
    """The room is the last word. One word without a digit is a building alone."""
    building, _, room = _ROOM_WORD.sub(" ", re.sub(r" \(.*\)$", "", cell)).rpartition(" ")
    if building:
        return building, room
    if found := _RUN_TOGETHER.fullmatch(room):
        return found[1] or found[3], found[2] or found[4]
    return ("", room) if re.search(r"\d", room) else (room, "")
