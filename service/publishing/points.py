"""The BACnet objects of each subject. Controllers are bound to these numbers: never change them."""

from typing import NamedTuple

from service.publishing.subjects import Subject

ANALOG, BINARY = "analog-value", "binary-value"
NUMBERS_A_SUBJECT = 10

ObjectId = tuple[str, int]
"""An object's type and instance."""


class Slot(NamedTuple):
    """What an object shows. Its type and the last digit of its instance say which slot it is."""

    key: str
    units: str = ""


_CFM, _LS = "cubic-feet-per-minute", "liters-per-second"
_OF_EVERY_SUBJECT = {
    (ANALOG, 0): Slot("design_headcount", "no-units"),
    (BINARY, 1): Slot("occupied"),
    (BINARY, 2): Slot("valid"),
    (ANALOG, 3): Slot("minutes_to_next_class", "minutes"),
}
# Each unit has its own numbers, so that L/s can never be read as cfm.
_AIRFLOWS = {
    "cfm": {
        (ANALOG, 4): Slot("outdoor_air_people_cfm", _CFM),
        (ANALOG, 5): Slot("outdoor_air_area_cfm", _CFM),
        (ANALOG, 6): Slot("outdoor_air_cfm", _CFM),
    },
    "ls": {
        (ANALOG, 7): Slot("outdoor_air_people_ls", _LS),
        (ANALOG, 8): Slot("outdoor_air_area_ls", _LS),
        (ANALOG, 9): Slot("outdoor_air_ls", _LS),
    },
}
_OF_TOTALS = {
    (BINARY, 0): Slot("run"),
    (ANALOG, 1): Slot("minutes_to_next_run", "minutes"),
    (ANALOG, 2): Slot("rooms_at_full_air", "no-units"),
}
SLOTS = _OF_EVERY_SUBJECT | _AIRFLOWS["cfm"] | _AIRFLOWS["ls"] | _OF_TOTALS


class PublishedPoint(NamedTuple):
    """One object, as a row of the point list."""

    name: str
    object_type: str
    instance: int
    units: str
    room_id: str
    key: str
    zone: str = ""
    building: str = ""
    bms_point: str = ""

    @property
    def object_id(self) -> ObjectId:
        return self.object_type, self.instance


HEARTBEAT = PublishedPoint("heartbeat", ANALOG, 0, "no-units", "", "heartbeat")


def _points_of(subject: Subject, unit: str) -> list[PublishedPoint]:
    slots = _OF_EVERY_SUBJECT | _AIRFLOWS[unit]
    if subject.kind != "room":
        slots |= _OF_TOTALS
    return [point_of(subject, object_type, digit) for object_type, digit in slots]


def point_of(subject: Subject, object_type: str, digit: int) -> PublishedPoint:
    kind, name = subject.kind, subject.name
    key, units = SLOTS[object_type, digit]
    return PublishedPoint(
        name=f"{name}.{key}" if kind == "room" else f"{kind}:{name}.{key}",
        object_type=object_type,
        instance=NUMBERS_A_SUBJECT * subject.number + digit,
        units=units,
        room_id=name if kind == "room" else "",
        key=key,
        zone=name if kind == "zone" else "",
        building=name if kind == "building" else "",
        bms_point=subject.rooms[0].bms_point if kind == "room" and subject.rooms else "",
    )


def point_list(subjects: list[Subject], unit: str) -> list[PublishedPoint]:
    """The heartbeat, then the objects of each room, zone and building.

    Subjects that were merged keep both their numbers: one is listed under its former name.
    """
    by_number: dict[int, Subject] = {}
    for subject in subjects:
        if subject.is_current or (subject.rooms and subject.number not in by_number):
            by_number[subject.number] = subject
    listed = sorted(
        by_number.values(), key=lambda each: (each.kind != "room", each.kind, each.name)
    )
    return [HEARTBEAT, *(point for subject in listed for point in _points_of(subject, unit))]
