"""What `roomcast sync` says of a feed that answered."""

from collections.abc import Iterator

from occupancy.bookings.source import Source
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.sources.feeds.events import Window
from training.sources.feeds.losses import Verdict
from training.sources.feeds.placing import Placement


def summary_line(
    listed: Placement, verdict: Verdict, window: Window, is_changed: bool, force: bool
) -> str:
    changes, rooms = verdict.changes, listed.room_ids
    counts = {
        "moved": changes.moved,
        "cancelled": changes.cancelled,
        "deleted": sum(bool(each.hold) for each in changes.entries) if force else verdict.let_go,
    }
    news = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    return (
        f"{counted(len(listed.entries), 'booking')} in {counted(len(rooms), 'room')}, to "
        f"{window.days[1]}{news}" + ("" if is_changed else ", unchanged")
    )


def holding_notes(source: Source, verdict: Verdict, held: int, ages: bool) -> Iterator[str]:
    if held:
        why = "they vanished with many others, or just as they began"
        if len({booking.slot for booking, _ in verdict.strayed}) >= held:
            why = "the feed lists them at no place, or at one that matches no room"
        elif verdict.lost_much:
            why = "over a fifth of the feed vanished within a day"
        elif verdict.lost_buildings:
            why = f"all of those in {some_names(sorted(verdict.lost_buildings))} vanished"
        yield f"{counted(held, 'booking')} held, since {why}."
        yield "If they were really deleted, run `roomcast sources accept`."
    if ages:
        yield "Until then the feed ages, since it may be hiding new bookings too."
    unseen = sorted(source.unseen_rooms)
    if source.unlisted_rooms and not source.spaces_answered:
        yield f"Until spaces.json answers, these rooms are not vacant: {some_names(unseen)}."
    elif unseen:
        yield f"These rooms are never vacant, since it does not show them: {some_names(unseen)}."
