"""An import: read the files, lay them over the stored timetable, and store the result."""

import datetime as dt
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from occupancy.bookings.coverage import Coverage
from occupancy.bookings.deciding import with_open_doubts, with_settings
from occupancy.bookings.editing import drop_sources, without_former_ids, without_rooms
from occupancy.bookings.freshness import freshness
from occupancy.bookings.holds import accept
from occupancy.bookings.laboratories import with_laboratories
from occupancy.bookings.room_losses import held_room_facts, room_peaks
from occupancy.bookings.setting_losses import refuse_unexplained_losses
from occupancy.bookings.source import Source, in_order
from occupancy.bookings.timetable import ROOM_LIST, Change, RoomFacts, Timetable
from occupancy.campus.decisions import Decision
from occupancy.campus.moments import on_the_clock
from occupancy.campus.rooms import Room, numbered, with_group_numbers
from occupancy.errors import BadInput, StorageError
from occupancy.forecast.doubt import Doubt
from occupancy.history import command_author
from occupancy.storage.store import Store
from occupancy.storage.unstored import SETTINGS, part_names, parts_in_use
from training.inputs.campus_file import read_campus
from training.inputs.importing.bookings_files import bookings_listings, split_calendars
from training.inputs.importing.combined_rooms import combined_rooms, parts_in_their_zones
from training.inputs.importing.doubts import likely_renames, missing_groups, stray_terms
from training.inputs.importing.listings import term_listings
from training.inputs.importing.rereading import with_doubts_of_reading
from training.inputs.importing.sources import SourceUpdate, updated_source
from training.inputs.places.matching import PlaceMatcher
from training.inputs.records import Records, read_records
from training.inputs.room_register import RoomsListedTwice
from training.inputs.sensors.counts import place_counts, read_count_files
from training.inputs.sensors.measured import Measured
from training.inputs.tables.memory import Memory

MAX_REMEMBERED_FILES = 5000


@dataclass(frozen=True)
class Inputs:
    """The files and options of one import."""

    files: Sequence[Path] = ()
    rooms: Path | None = None
    bookings: Sequence[str] = ()
    """Each is `FILE` or `NAME=FILE`."""
    counts: Sequence[str] = ()
    """Each is `FILE` or `ROOM=FILE`."""
    campus: Path | None = None
    as_of: dt.date | None = None
    force: bool = False
    dropped_terms: Sequence[str] = ()
    decisions: Sequence[Decision] = ()
    author: str = ""
    """Empty for whoever runs the command."""

    @property
    def is_empty(self) -> bool:
        return not any((self.files, self.rooms, self.bookings, self.counts, self.campus))


@dataclass(frozen=True)
class Import:
    """What an import made of its files."""

    timetable: Timetable
    updates: list[SourceUpdate]
    records: Records
    measured: Measured
    before: Timetable
    """What was stored, under the new settings."""
    faults: Sequence[Doubt] = ()
    """The doubts that come from updates which the store still lacks."""

    @property
    def ageing(self) -> list[SourceUpdate]:
        """The files offered as new that are old, and will be stale on days that they cover."""
        timetable, campus, found = self.timetable, self.timetable.campus, []
        for update in self.updates:
            source, offered = timetable.sources[update.source.name], update.export.offered
            if offered and 2 * (offered - source.exported).days > campus.max_timetable_age_days:
                days = timetable.calendar.days_of(source)
                stale = on_the_clock(Coverage(timetable).stale_from(source), campus.zone)
                first_stale = max(offered, stale.date())
                found += [update] if days and first_stale <= days[1] else []
        return found

    @property
    def needs_an_operator(self) -> bool:
        sources = (self.timetable.sources[update.source.name] for update in self.updates)
        has_lost_much = any(map(self.timetable.needs_an_operator, sources))
        holds_rooms = self.records.has_room_list and self.timetable.room_list_needs_an_operator
        return has_lost_much or holds_rooms or bool(self.ageing)


def store_import(inputs: Inputs, store: Store) -> Import:
    """Read the files and store the result. Bad input is found before the store is touched."""
    force = inputs.force
    version, stored = stored_timetable(store, force)
    if version is None:  # a timetable that is being recovered lets nothing go
        inputs = replace(inputs, force=False)
    result = refusing_no_rooms(read_import(inputs, stored))
    with store.locked():
        if version is None or store.timetables.served() != version:
            latest, stored = stored_timetable(store, force)
            if latest != version:
                result = read_import(inputs, stored)
        if inputs.force and inputs.rooms:  # the database's library is slow to load
            from occupancy.storage.booked_rooms import refuse_to_strand
            from occupancy.storage.database import Database

            refuse_to_strand(Database.of(store.folder), stored, result.timetable, time.time())
        parts = part_names((each.source for each in result.updates), inputs.campus, inputs.rooms)
        if version is None:
            store.unstored.mark(parts_in_use(stored, int(time.time())) - parts)
        is_changed = result.timetable != stored or version is None
        with store.unstored.marked_on_failure(parts if is_changed else ()):
            result.records.report.notes += result.measured.store(store.folder)
            if is_changed:
                store.serve_timetable(result.timetable.noting(*_changes(inputs, result, stored)))
        store.unstored.clear([*_no_longer_missing(parts, result.timetable), *inputs.dropped_terms])
    return replace(result, faults=store.unstored.doubts())


def _changes(inputs: Inputs, result: Import, stored: Timetable) -> list[Change]:
    """The line of history for an import, if it took any file."""
    sources = [
        f"{each.source.label} ({', '.join(news) or 'unchanged'})"
        for each in result.updates
        for news in [[f"{n:,} {what}" for what, n in each.counts.items() if n]]
    ]
    parts = sources + [f"the {ROOM_LIST}"] * bool(inputs.rooms)
    parts += [SETTINGS] * (result.timetable.campus_file != stored.campus_file)
    lines = [f"Imported {', '.join(parts)}{', by force' * inputs.force}."] * bool(parts)
    lines += [f"Dropped {term}." for term in inputs.dropped_terms]
    return [Change(int(time.time()), inputs.author or command_author(), each) for each in lines]


def refusing_no_rooms(result: Import) -> Import:
    """Refuses an import that leaves the campus, its pilot or one of its policies with no room."""
    timetable = result.timetable
    if not (timetable.rooms or timetable.sources):
        raise BadInput("There are no rooms yet. Name section files, or give --rooms or --counts.")
    if timetable.campus.only_listed_rooms and not any(r.listed for r in timetable.rooms.values()):
        raise BadInput("campus.toml, only_listed_rooms: there is no room list. Give --rooms.")
    if unknown := list(timetable.policies.unknown_names()):
        raise BadInput("\n".join(f"campus.toml, {each}" for each in unknown))
    return result


def stored_timetable(store: Store, force: bool) -> tuple[int | None, Timetable]:
    """The served timetable and its version.

    If it is damaged, `force` gives the last whole one in its place, with no version.
    """
    try:
        version = store.timetables.served()
        return version, store.timetable(version)
    except StorageError as error:
        if not force:
            cure = "Restore the store, or run `roomcast import --force` with every source's files."
            raise StorageError(f"{error} {cure}") from None
        whole = store.last_whole_timetable()
        return None, whole[1] if whole else Timetable()


def _no_longer_missing(parts: set[str], timetable: Timetable) -> set[str]:
    """The parts whose unstored updates no longer matter: they are now imported, or are over.

    One that is over waits for any term's import, since its update may have held the next term.
    """
    now, sources = int(time.time()), timetable.sources.values()
    imported = parts - {each.label for each in sources if each.last_sound}
    if not any(term.label in parts for term in timetable.terms.values()):
        return imported
    dated = (term for name, term in timetable.terms.items() if name in timetable.campus.terms)
    return imported | {term.label for term in dated if freshness(term, timetable, now).is_past}


def read_import(inputs: Inputs, stored: Timetable) -> Import:
    """The timetable as it would be after the import. Nothing is stored."""
    written = read_campus(inputs.campus) if inputs.campus else None
    under_new_settings = with_settings(stored, written, inputs.decisions)
    if written and inputs.force:
        under_new_settings = replace(under_new_settings, kept_settings=None)
    elif written:
        refuse_unexplained_losses(stored, under_new_settings)
    is_alone = not (inputs.files or inputs.rooms or inputs.bookings or inputs.counts)
    under_new_settings = with_doubts_of_reading(stored, under_new_settings, is_alone)
    try:
        return _read_files(inputs, under_new_settings)
    except RoomsListedTwice as error:
        if not inputs.force:
            raise
        return _read_files(inputs, without_former_ids(under_new_settings, error.room_ids))


def _read_files(inputs: Inputs, stored: Timetable) -> Import:
    campus = stored.campus
    if inputs.as_of and (inputs.as_of - campus.today()).days > 1:
        raise BadInput(f"--as-of is {inputs.as_of}, in the future. Give the date of the export.")
    base = drop_sources(stored, inputs.dropped_terms)
    memory = Memory(base.layouts, campus.files)
    tables, calendars = split_calendars(inputs.bookings, inputs.as_of, base)
    count_files = read_count_files(inputs.counts, campus, memory)
    given = inputs.files, inputs.rooms, count_files.meeting_tables
    records = read_records(*given, campus, inputs.as_of, base, tables, memory)
    for path in records.reading_files:
        count_files.read(path)
    for complete in (combined_rooms, parts_in_their_zones):
        rooms = {room.room_id: room for room in complete(replace(base, rooms=records.rooms))}
        records.rooms |= rooms
        records.current_rooms |= rooms.keys()

    known = replace(base, rooms=records.rooms)
    terms = term_listings(records)
    for term in terms:
        term.doubts += stray_terms(term, terms)
    listings = [*terms, *bookings_listings(records, calendars, known)]
    may_mean = PlaceMatcher(known).guesser_of_unlisted(
        e.what.room_id for t in terms for e in t.entries
    )
    names = frozenset((name, room.room_id) for name, room in known.directory.by_name.items())
    updates = [updated_source(each, base, inputs.force, names, may_mean) for each in listings]
    timetable = _with_updates(base, updates, records)
    if inputs.force:
        labels = [update.source.label for update in updates] + [ROOM_LIST] * records.has_room_list
        timetable = accept(timetable, labels)
    measured = place_counts(count_files, records.counted, timetable, records.report)
    rooms = timetable.rooms | measured.new_rooms
    numbers = with_group_numbers(rooms.values(), numbered(rooms, timetable.numbers))
    dates = base.export_dates | {k: v for each in listings for k, v in each.export.files.items()}
    dates = dict(list(dates.items())[-MAX_REMEMBERED_FILES:])
    timetable = replace(
        timetable, rooms=rooms, numbers=numbers, export_dates=dates, layouts=memory.layouts
    )
    return Import(timetable, updates, records, measured, base)


def _with_updates(base: Timetable, updates: Sequence[SourceUpdate], records: Records) -> Timetable:
    sources = dict(base.sources)
    unnamed = sources[""].meetings if "" in sources else ()
    if records.meetings is not None and not any(meeting.start_date for meeting in unnamed):
        sources.pop("", None)  # meetings with neither term nor dates were only history
    sources |= {update.source.name: update.source for update in updates}
    terms = {name: source for name, source in sources.items() if source.kind == "term"}
    for name in (update.source.name for update in updates):
        if name in terms and not _is_over(terms[name], base):
            doubts = (*terms[name].doubts, *missing_groups(terms[name], terms))
            sources[name] = replace(terms[name], doubts=doubts)
        sources[name] = _with_lasting_dismissals(sources[name], base)
    is_sound = not any(update.source.last_sound for update in updates)
    rooms, held_rooms = _with_held_facts(records, base, sources.values(), is_sound)
    sources = {name: _with_known_seats(source, rooms) for name, source in sources.items()}
    timetable = replace(base, rooms=rooms, sources=in_order(sources))

    renames = likely_renames(base, timetable)
    in_use = records.current_rooms.union(
        *renames.items(), *(each.room_ids for each in sources.values())
    )
    rooms = {i: room for i, room in rooms.items() if i in in_use or _is_described(room)}
    held_rooms = {room_id: facts for room_id, facts in held_rooms.items() if room_id in rooms}
    timetable = replace(timetable, rooms=rooms, likely_renames=renames, held_rooms=held_rooms)
    timetable = with_open_doubts(timetable)
    timetable = replace(timetable, room_peaks=room_peaks(base, rooms))
    abandoned = {i for each in updates for i in each.abandoned_rooms if i in rooms}
    return with_laboratories(
        without_rooms(timetable, {i for i in abandoned if not (rooms[i].listed or rooms[i].zone)})
    )


def _with_held_facts(
    records: Records, base: Timetable, sources: Iterable[Source], is_sound: bool
) -> tuple[dict[str, Room], dict[str, RoomFacts]]:
    """The rooms, with their old facts wherever the new ones are held; and all that is held.

    A file that breaks its budget changes no fact of a stored room.
    """
    rooms = dict(records.rooms)
    if not is_sound:
        rooms |= {i: was for i, was in base.rooms.items() if not (was.listed or rooms[i].listed)}
    booked = frozenset[str]().union(*(each.covered_rooms | each.shown_rooms for each in sources))
    held = held_room_facts(base, rooms, booked)
    for room_id, facts in held.items():
        was = base.rooms.get(room_id)
        kept: RoomFacts = {name: was and getattr(was, name) for name in facts}
        rooms[room_id] = replace(rooms[room_id], **kept)
    if not records.has_room_list:
        earlier = base.held_rooms.items()
        restated = {i for i in records.current_rooms if not rooms[i].listed}
        lasting = {i: own for i, own in earlier if not (i in restated and "room_capacity" in own)}
        return rooms, lasting | held
    was_listed = (i for i, r in base.rooms.items() if r.listed or base.held_rooms.get(i) == {})
    return rooms, {i: {} for i in was_listed if not rooms[i].listed} | held


def _with_lasting_dismissals(source: Source, base: Timetable) -> Source:
    """The source without dismissals of rows that have left it, which could hide later ones."""
    if not source.dismissed:
        return source
    gone = {row.id for row in base.sources[source.name].doubts} - {row.id for row in source.doubts}
    return replace(source, dismissed={k: v for k, v in source.dismissed.items() if k not in gone})


def _is_described(room: Room) -> bool:
    """Whether a room has a zone or known seats, and so stays: totals and run times need it."""
    return bool(room.zone) or not room.seats_estimated


def _is_over(term: Source, timetable: Timetable) -> bool:
    dates = timetable.campus.term_dates.get(term.name)
    return dates[1] < term.exported if dates else int(term.name[:4] or 0) < term.exported.year


def _with_known_seats(source: Source, rooms: dict[str, Room]) -> Source:
    """The source with each meeting's estimated seats replaced by its room's new ones."""
    classes = []
    for entry in source.classes:
        if entry.what.seats_estimated and (room := rooms.get(entry.what.room_id)):
            seats, is_estimated = room.room_capacity, room.seats_estimated
            meeting = entry.what._replace(room_capacity=seats, seats_estimated=is_estimated)
            entry = entry._replace(what=meeting)
        classes.append(entry)
    return replace(source, classes=tuple(classes))
