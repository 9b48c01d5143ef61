"""Keeps a room from being removed while the database has a coming booking in it."""

from occupancy.bookings.timetable import Timetable
from occupancy.errors import BadInput
from occupancy.storage.database import Database


def refuse_to_strand(database: Database, before: Timetable, after: Timetable, now: float) -> None:
    """Raises if `after` lacks the room of a coming booking, whose zone's fans would then stop."""
    if before.rooms.keys() <= after.rooms.keys() or not database.exists():
        return
    for each in database.overrides.all():
        is_coming = each.headcount and now < each.end
        if is_coming and each.room_ids(before.directory) and not each.room_ids(after.directory):
            raise BadInput(
                f'{each.room_id} has the coming booking "{each.id}". Move or undo that first.'
            )
