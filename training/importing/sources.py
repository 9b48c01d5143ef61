"""Makes a source's next state from its stored one and what the files now list."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.calendar import is_far_from_its_term, meeting_dates
from occupancy.bookings.changes import Changes, compare
from occupancy.bookings.entry import Entry
from occupancy.bookings.moves import is_unproven_move
from occupancy.bookings.source import KEPT_DAYS, DateRange, Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from occupancy.meeting import Meeting
from training.importing.doubts import unclear_rooms
from training.importing.listings import Listing

MAX_LOST_HISTORY = 0.2
"""A term that is over holds nothing, unless it would lose more than this share of its meetings."""


class Update(NamedTuple):
    source: Source
    changes: Changes[Any]
    date_reason: str


def updated_source(
    listing: Listing, stored: Timetable, rooms: Mapping[str, Room], force: bool
) -> Update:
    """`rooms` are those after the import. `force` lifts the check of the export's date."""
    export = listing.export
    old = stored.sources.get(listing.name) or Source(listing.name, listing.kind, export.date)
    is_same_export = old.digests == export.files.keys()
    if old.kind != listing.kind or listing.name in stored.campus.feeds:
        raise BadInput(
            f'"{listing.name}" is the name of another kind of source. Name the file\'s own, as in '
            "--bookings events=FILE."
        )
    if export.date < old.exported and not (force or is_same_export):
        raise BadInput(
            f"This export of {old.label} is from {export.date} ({export.reason}), and the stored "
            f"one from {old.exported}. Import a newer one, correct --as-of, or pass --force."
        )
    changes = _changes(listing, old, stored, rooms)
    doubts = (*listing.doubts, *unclear_rooms(changes.entries, listing.may_mean))
    is_later = not is_same_export or export.date > old.exported
    is_renewed = old.is_renewed or bool(old.digests and is_later)
    source = replace(
        old,
        exported=export.date,
        doubts=tuple(dict.fromkeys(doubts)),
        earlier_rooms=old.covered_rooms,
        digests=frozenset(export.files),
        is_renewed=is_renewed,
    )
    if listing.kind == "term":
        return Update(replace(source, classes=changes.entries), changes, export.reason)
    source = replace(source, bookings=changes.entries)
    bookings = (*_past_bookings(old, listing), *changes.entries)
    source = replace(source, bookings=bookings, days=_days(source, stored.campus))
    return Update(source, changes, export.reason)


def _changes(
    listing: Listing, old: Source, stored: Timetable, rooms: Mapping[str, Room]
) -> Changes[Any]:
    campus, export = stored.campus, listing.export
    before = list(old.entries())
    # Of two exports of one day, one that comes back may be the earlier, so it frees no room.
    has_come_back = (
        old.digests != export.files.keys() and export.files.keys() <= stored.export_dates.keys()
    )
    may_be_earlier = has_come_back and export.date <= old.exported

    def is_to_come(what: Meeting | Booking) -> bool:
        if isinstance(what, Booking):
            return what.end.date() >= export.date
        dates = meeting_dates(what, campus)
        return dates[1] >= export.date if dates else bool(what.term)

    def may_move(left: Any, entered: Any) -> bool:
        is_misdated = isinstance(entered, Meeting) and is_far_from_its_term(entered, campus)
        return not (
            may_be_earlier or is_misdated or is_unproven_move(left, entered, stored.rooms, rooms)
        ) and (is_to_come(entered) or not is_to_come(left))

    cancellations = [] if may_be_earlier else listing.cancellations
    is_over = old.kind == "term" and old.name and not any(is_to_come(e.what) for e in before)
    if is_over and len(listing.entries) < (1 - MAX_LOST_HISTORY) * len(before):
        return compare(before, listing.entries, cancellations, lambda _: True, may_move)
    return compare(before, listing.entries, cancellations, is_to_come, may_move)


def _past_bookings(old: Source, listing: Listing) -> list[Entry[Booking]]:
    """Those that are over, and earlier than any that the file now lists. Replays need them."""
    exported = dt.datetime.combine(listing.export.date, dt.time())
    until = min([exported, *(entry.what.start for entry in listing.entries)])
    since = exported - dt.timedelta(KEPT_DAYS)
    past = (entry for entry in old.bookings if since < entry.what.end < exported)
    return [Entry(entry.what, entry.parts) for entry in past if entry.what.start < until]


def _days(source: Source, campus: CampusSettings) -> DateRange | None:
    """A file covers the days from its first booking to its last.

    One that is exported again and again also covers the rest of the term, since later bookings
    would go missing if its exports stopped.
    """
    days = [
        clock.date() for entry in source.bookings for clock in (entry.what.start, entry.what.end)
    ]
    if source.days and source.exported <= source.days[1]:  # what it covers now stays covered
        days += source.days
    if not days:
        return None
    terms = campus.terms_on(source.exported) if source.is_renewed else ()
    return min(days), max([*days, *(campus.terms[name].end for name in terms)])
