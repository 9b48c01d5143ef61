"""What the policy of `losses.py` holds of a new room list."""

from collections import defaultdict
from collections.abc import Container, Mapping

from occupancy.bookings.losses import MAX_FALL_PEOPLE, has_fallen, is_over_budget
from occupancy.bookings.timetable import RoomFacts, Timetable
from occupancy.campus.rooms import Room
from occupancy.names import match_key
from occupancy.ventilation.room import LABORATORY

_SIZES = (
    *("room_capacity", "area_ft2", "fixed_headcount"),
    *("design_outdoor_air_cfm", "minimum_outdoor_air_cfm"),
)


def held_room_facts(
    before: Timetable, now: Mapping[str, Room], booked: Container[str]
) -> dict[str, RoomFacts]:
    """What is now said of rooms that would take air from them, and so is held.

    That is a size that falls too far from its peak; a room of seats that is said to have nobody; a
    booked room that loses its fixed headcount; a room that leaves a zone which goes on; and, over
    the budget, rooms whose zone ends or that cease to be laboratories.
    """
    listed = [room for room in now.values() if room.listed]
    has_blanks = any(room.fixed_headcount is None for room in listed)
    zones = {match_key(room.zone) for room in now.values()}
    held: dict[str, RoomFacts] = defaultdict(dict)
    regrouped: dict[str, RoomFacts] = defaultdict(dict)
    for room_id, room in now.items():
        was = before.rooms.get(room_id)
        is_newly_nobody = room.fixed_headcount == 0 and not (was and was.fixed_headcount == 0)
        has_seats = not room.seats_estimated and room.room_capacity > MAX_FALL_PEOPLE
        if is_newly_nobody and has_seats and (room_id in booked or not has_blanks):
            held[room_id]["fixed_headcount"] = 0
        if not was or was == room:
            continue
        for name, peak in _peaks(was, before).items():
            size = getattr(room, name)
            if room_id in booked if size is None else has_fallen(peak, size):
                held[room_id][name] = size
        if was.zone and (left := match_key(was.zone)) != match_key(room.zone):
            (held if left in zones else regrouped)[room_id]["zone"] = room.zone
        if was.space_type == LABORATORY != room.space_type:
            regrouped[room_id]["space_type"] = room.space_type
    if is_over_budget(len(regrouped), len(listed), len(regrouped)):
        for room_id, facts in regrouped.items():
            held[room_id] |= facts
    return dict(held)


def room_peaks(before: Timetable, now: Mapping[str, Room]) -> dict[str, RoomFacts]:
    """Each size that has been higher than it is now, at its highest."""
    peaks = {
        room_id: {name: peak for name, peak in own if peak > (getattr(room, name) or peak)}
        for room_id, room in now.items()
        if (was := before.rooms.get(room_id)) and (own := _peaks(was, before).items())
    }
    return {room_id: own for room_id, own in peaks.items() if own}


def _peaks(room: Room, timetable: Timetable) -> RoomFacts:
    names = _SIZES[1:] if room.seats_estimated else _SIZES
    sizes = {name: size for name in names if (size := getattr(room, name))}
    return sizes | timetable.room_peaks.get(room.room_id, {})
