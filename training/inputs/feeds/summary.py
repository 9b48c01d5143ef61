"""What `roomcast sync` says of a feed that answered."""

from collections import Counter
from collections.abc import Iterator

from occupancy.bookings.source import Source
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.inputs.events import Window
from training.inputs.importing.printing import alarms
from training.inputs.places.placing import Placement


def summary_line(listed: Placement, counts: Counter[str], window: Window, is_changed: bool) -> str:
    losses = ("moved", "cancelled", "deleted")
    news = "".join(f", {counts[what]:,} {what}" for what in losses if counts[what])
    return (
        f"{counted(len(listed.entries), 'booking')} in {counted(len(listed.room_ids), 'room')}, to "
        f"{window.days[1]}{news}" + ("" if is_changed else ", unchanged")
    )


def holding_notes(source: Source, held: int) -> Iterator[str]:
    if held:
        yield f"{counted(held, 'booking')} held. `roomcast sources held` lists them."
    yield from alarms(source)
    unseen = sorted(source.unseen_rooms)
    if unseen and not source.spaces_answered:
        yield f"Until spaces.json answers, these rooms are not vacant: {some_names(unseen)}."
    elif unseen:
        yield f"These rooms are never vacant, since it does not show them: {some_names(unseen)}."
