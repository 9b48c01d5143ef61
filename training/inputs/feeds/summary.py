"""What `roomcast sync` says of a feed that answered."""

import datetime as dt
import shlex
from collections import Counter
from collections.abc import Iterator

from occupancy.bookings.source import Source
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.inputs.feeds.unseen_rooms import Sight
from training.inputs.importing.printing import alarms
from training.inputs.places.placing import Placement


def summary_line(
    listed: Placement, counts: Counter[str], last_day: dt.date, is_changed: bool
) -> str:
    losses = ("moved", "cancelled", "deleted")
    news = "".join(f", {counts[what]:,} {what}" for what in losses if counts[what])
    return (
        f"{counted(len(listed.entries), 'booking')} in {counted(len(listed.room_ids), 'room')}, to "
        f"{last_day}{news}" + ("" if is_changed else ", unchanged")
    )


def unread_line(sight: Sight) -> str:
    """Which rooms' calendars failed, and why the first did. Empty if none did."""
    if not (unread := sorted(sight.unread)):
        return ""
    return (
        f"{counted(len(unread), 'room')} could not be read, and cannot be vacant: "
        f"{some_names(unread)}. {sight.unread[unread[0]]}."
    )


def holding_notes(source: Source, held: int, sight: Sight) -> Iterator[str]:
    if held:
        yield f"{counted(held, 'booking')} held. `roomcast sources held` lists them."
    yield from alarms(source)
    unseen = sorted(source.hidden_rooms - sight.unread.keys())
    if unseen and not source.has_listed_rooms:
        yield f"Until it lists its rooms, these are not vacant: {some_names(unseen)}."
    elif unseen:
        yield f"These rooms are never vacant, since it does not show them: {some_names(unseen)}."
        yield (
            f"For one that is never booked there, run `roomcast sources accept "
            f"{shlex.quote(source.name)} --only ID`, with its id from `roomcast sources held`."
        )
