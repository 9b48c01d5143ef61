"""Makes a source's next state from its stored one and what the files now list."""

import datetime as dt
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from occupancy.bookings.booking import Booking
from occupancy.bookings.coming import Coming
from occupancy.bookings.entry import Entry
from occupancy.bookings.losses import Listed, judge
from occupancy.bookings.source import KEPT_DAYS, DateRange, Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.campus.settings.campus import CampusSettings
from occupancy.errors import BadInput
from training.inputs.export_dates import Export
from training.inputs.importing.doubts import doubts_of_unclear_rooms, unclear_rooms
from training.inputs.importing.listings import FileListing
from training.inputs.places.matching import MayMean

MAX_LOST_HISTORY = 0.2
"""A term that is over holds nothing, unless it would lose more than this share of its meetings."""


class SourceUpdate(NamedTuple):
    source: Source
    counts: Counter[str]
    abandoned_rooms: set[str]
    """These two are as `judge` gives them."""
    export: Export


def updated_source(
    listing: FileListing,
    stored: Timetable,
    force: bool,
    names: frozenset[tuple[str, str]],
    may_mean: MayMean,
) -> SourceUpdate:
    """A source's next state. `force` lifts the check of the export's date.

    `names` are those that places were matched against, each with its room's id.
    """
    export = listing.export
    old = stored.sources.get(listing.name) or Source(listing.name, listing.kind, export.date)
    is_same_export = old.digests == export.files.keys()
    if old.kind != listing.kind or listing.name in stored.campus.feeds:
        raise BadInput(
            f'"{listing.name}" is the name of another kind of source. Name the file\'s own, as in '
            "--bookings NAME=FILE."
        )
    if export.date < old.exported and not (force or is_same_export):
        raise BadInput(
            f"This export of {old.label} is from {export.date} ({export.reason}), and the stored "
            f"one from {old.exported}. Import a newer one, correct --as-of, or pass --force."
        )
    # Of two exports of one day, one that comes back may be the earlier, so it frees no room.
    has_come_back = not is_same_export and export.files.keys() <= stored.export_dates.keys()
    listed = Listed(
        listing.entries,
        [*listing.doubts, *doubts_of_unclear_rooms(listing.doubts, may_mean)],
        listing.cancellations,
        stored.rooms,
        _coming(old, listing, stored.campus),
        moment=export.date.toordinal() * SECONDS_A_DAY,
        may_free=not (has_come_back and export.date <= old.exported),
        roomless_ids=listing.roomless_ids,
        without_room=listing.without_room,
    )
    if listing.kind == "file":
        dates = [entry.what.start.date() for entry in listing.entries] or [export.date]
        listed = replace(listed, days=(min(dates), max(dates)))
    source, counts, abandoned = judge(old, listed)
    doubts = (*source.doubts, *unclear_rooms(list(source.entries()), may_mean))
    is_later = not is_same_export or export.date > old.exported
    source = replace(
        source,
        exported=export.date,
        doubts=tuple(dict.fromkeys(doubts)),
        earlier_rooms=old.covered_rooms,
        former_places=listing.former_places,
        cross_listed=frozenset(listing.cross_listed),
        misspelt_places=listing.misspelt_places,
        published_until=listing.last_day,
        matched_names=names if listing.unknown_times else None,
        unknown_times=tuple(
            each for each in listing.unknown_times if export.date <= each[1].date()
        ),
        not_rooms=stored.campus.files.not_room_keys,
        digests=frozenset(export.files),
        is_renewed=old.is_renewed or bool(old.digests and is_later),
    )
    if listing.kind == "file":
        bookings = (*_past_bookings(old, listing), *source.bookings)
        days = _covered_days(source, listing, stored.campus)
        source = replace(source, bookings=bookings, days=days)
    return SourceUpdate(source, counts, abandoned, export)


def _coming(old: Source, listing: FileListing, campus: CampusSettings) -> Coming:
    """What an update can lose: all from its day on, or all of a past term that would lose much."""
    coming = Coming(campus, dt.datetime.combine(listing.export.date, dt.time()))
    is_over = old.kind == "term" and not any(coming.includes(each.what) for each in old.classes)
    if is_over and len(listing.entries) < (1 - MAX_LOST_HISTORY) * len(old.classes):
        return Coming(campus, dt.datetime.min)
    return coming


def _past_bookings(old: Source, listing: FileListing) -> list[Entry[Booking]]:
    """The stored bookings that are over, and earlier than any now listed. Replays need them."""
    exported = dt.datetime.combine(listing.export.date, dt.time())
    until = min([exported, *(entry.what.start for entry in listing.entries)])
    since = exported - dt.timedelta(KEPT_DAYS)
    past = (entry for entry in old.bookings if since < entry.what.end < exported)
    return [Entry(entry.what, entry.parts) for entry in past if entry.what.start < until]


def _covered_days(source: Source, listing: FileListing, campus: CampusSettings) -> DateRange | None:
    """The days that a file covers: from its first booking to its last.

    One that is exported again and again also covers the rest of the term, since later bookings
    would go missing if its exports stopped.
    """
    days = [
        clock.date() for entry in source.bookings for clock in (entry.what.start, entry.what.end)
    ]
    days += (clock.date() for times in listing.unknown_times for clock in times)
    if source.days and source.exported <= source.days[1]:  # what it covers now stays covered
        days += source.days
    if not days:
        return None
    terms = campus.terms_on(source.exported) if source.is_renewed else ()
    return min(days), max([*days, *(campus.terms[name].end for name in terms)])
