"""The rooms that a feed does not show, whose lack of bookings therefore proves nothing."""

from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from training.sources.feeds.losses import Verdict
from training.sources.feeds.placing import Placement
from training.sources.places.matching import PlaceMatcher

MAX_DELETED_WITH_A_BUILDING = 5
"""A building that loses more bookings than this, and has none left, may have been hidden."""


def vanished_rooms(
    old: Source, listed: Placement, verdict: Verdict, timetable: Timetable
) -> frozenset[str]:
    """The rooms of buildings that have left the feed. That outlasts their held bookings."""
    if timetable.campus.feeds[old.name].room:
        return frozenset()
    rooms = timetable.rooms
    present = {rooms[room_id].building for room_id in listed.room_ids}
    lost = {name for name, n in verdict.lost_buildings.items() if n > MAX_DELETED_WITH_A_BUILDING}
    return frozenset(
        room_id
        for room_id, room in rooms.items()
        if room.building not in present and (room.building in lost or room_id in old.unseen_rooms)
    )


def hidden_rooms(
    spaces: list[tuple[str, str]] | None, old: Source, timetable: Timetable, matcher: PlaceMatcher
) -> frozenset[str]:
    """The rooms that 25Live does not show to this account. Without its word, those as before."""
    if not spaces:
        return old.unseen_rooms
    seen = {room_id for names in spaces for room_id in matcher.match(*names).room_ids}
    return frozenset(
        room.room_id
        for room in timetable.directory.separate_rooms
        if room.room_id not in seen and room.fixed_headcount is None
    )
