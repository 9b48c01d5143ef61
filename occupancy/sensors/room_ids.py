"""Finds the present id of a room whose readings or record were stored under an earlier one."""

from collections import defaultdict
from collections.abc import Iterable

from occupancy.campus.directory import Directory


def present_id(room_id: str, directory: Directory) -> str:
    """The id that a room has now. One that has left the timetable keeps the id given."""
    room = directory.sensed_place(room_id)
    return room.room_id if room else room_id


def by_present_id(room_ids: Iterable[str], directory: Directory) -> dict[str, list[str]]:
    """The given ids, grouped under the id that each one's room has now."""
    groups = defaultdict(list)
    for room_id in room_ids:
        groups[present_id(room_id, directory)].append(room_id)
    return dict(groups)
