"""Which sources speak for a room on a day, and until when each is trusted."""

import datetime as dt
from functools import cached_property
from itertools import islice, product

from occupancy.bookings.source import DateRange, Source
from occupancy.bookings.timetable import Timetable
from occupancy.caching import cache_of
from occupancy.campus.moments import ONE_DAY, days_from, start_of
from occupancy.campus.rooms import Room
from occupancy.campus.settings.feeds import DEFAULT_MAX_AGE_HOURS
from occupancy.names import match_key

NEVER = 2**62


class Coverage:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._campus = timetable, timetable.campus
        self._lacks_classes = cache_of(self._lists_few_known_classes)

    def buildings(self, source: Source) -> set[str]:
        """The buildings in which a source has ever booked a room."""
        return self._buildings_of(source.covered_rooms)

    def _buildings_of(self, room_ids: frozenset[str]) -> set[str]:
        rooms = self._timetable.left_out | self._timetable.rooms
        return {rooms[room_id].building for room_id in room_ids if room_id in rooms}

    def stale_from(self, source: Source) -> int:
        """The moment from which a source is too old to trust. Over its budget, no update counts."""
        campus = self._campus
        if self._timetable.is_replay:
            return NEVER
        exported, synced = source.last_sound or (source.exported, source.synced)
        if source.kind != "feed":
            last_day = exported + dt.timedelta(campus.max_timetable_age_days)
            return start_of(min(last_day, source.published_until) + ONE_DAY, campus.zone)
        feed = campus.feeds.get(source.name)
        hours = feed.max_age_hours if feed else DEFAULT_MAX_AGE_HOURS
        horizon = start_of(source.days[1] + ONE_DAY, campus.zone) if source.days else 0
        return min(synced + round(hours * 3600), horizon)

    def covering(self, room: Room, day: dt.date) -> list[Source]:
        """The sources that must be fresh for a room's answer to be valid on a day."""
        campus, sources = self._campus, self._timetable.sources
        terms = campus.terms_on(day) or [term.name for term in self._undated_terms_on(day)]
        named = {*terms, *campus.period_sources(day)}
        near = self.near(room)
        found = [sources[name] for name in sorted(named) if name in sources]
        found += [each for each in near if each.name not in named and self._reaches(each, day)]
        seeing = (each for each in found if room.room_id not in each.dismissed_rooms)
        is_spoken_for = campus.period_sources(day) or any(map(self._holds_classes, seeing))
        if near and campus.is_closed(day) and not is_spoken_for:
            # The latest export must then show that exports go on.
            with_classes = list(filter(self._holds_classes, near))
            found.append(max(with_classes or near, key=self.stale_from))
        showing = (each for each in self._showing(room) if self._reaches(each, day))
        return found + [each for each in showing if each.name not in named]

    def hiding(self, room: Room) -> list[Source]:
        """The feeds that know a room's building, and cannot see its bookings."""
        room_ids = self._timetable.directory.booked_as(room.room_id)
        feeds = (*self.near(room), *self._showing(room))
        return [each for each in feeds if not each.hidden_rooms.isdisjoint(room_ids)]

    def _showing(self, room: Room) -> list[Source]:
        """The feeds that list rooms in its building, but have yet to book one.

        They must be fresh, though they have not proved that they hold the building's bookings.
        """
        return self._by_shown_building.get(match_key(room.building), [])

    def goes_on(self, source: Source) -> bool:
        """Whether a source covers every day to come, and so goes stale if it stops.

        A feed does. So does a file that has been exported again, unless it is for one occasion:
        it lists only exams, or lies within a period that names it.
        """
        return source.name in self._going_on

    def has_complete_feed(self, room: Room, day: dt.date) -> bool:
        """One that lacks an imported term's classes vouches for no day outside such terms."""
        terms = set(self._campus.terms_on(day))
        lacks_a_term = not (terms and self._timetable.sources.keys() >= terms)
        feeds = (each for each in self.near(room) if self._is_complete_feed(each))
        return any(
            _spans(f, day) and not (lacks_a_term and self._lacks_classes(f.name))
            for f in feeds
            if room.room_id not in f.dismissed_rooms
        )

    def is_named(self, room: Room) -> bool:
        """Whether any source has ever booked the room, or said that it can see it."""
        return not self._named.isdisjoint(self._timetable.directory.booked_as(room.room_id))

    def missing_sources(self, room: Room, day: dt.date) -> list[str]:
        """The sources that campus.toml expects for a room and day, and that have not been read."""
        sources = self._timetable.sources
        feeds = [*self._feeds_by_room.get("", ()), *self._feeds_by_room.get(room.room_id, ())]
        files = [each.name for each in self._with_unknown_places if _spans(each, day)]
        expected = [name for name in (*feeds, *files) if not self._was_synced_for(room, name)]
        expected += (name for name, (first, last) in self._lacking_places if first <= day <= last)
        return expected + [n for n in self._campus.period_sources(day) if n not in sources]

    def undated_term(self, room: Room, day: dt.date) -> Source | None:
        """A term without dates that uses the room, and that may hold the day."""
        room_ids = self._timetable.directory.booked_as(room.room_id)
        terms = self._undated_terms_on(day)
        return next((term for term in terms if not term.room_ids.isdisjoint(room_ids)), None)

    def _undated_terms_on(self, day: dt.date) -> list[Source]:
        terms = self._timetable.calendar.undated_terms
        return [term for term, (first, last) in terms if first <= day <= last]

    def _was_synced_for(self, room: Room, feed: str) -> bool:
        """A sync from before a room was added or got a new name may have missed its bookings."""
        source = self._timetable.sources.get(feed)
        if not source or (feed in self._campus.feeds and source.kind != "feed"):
            return False
        names = self._timetable.directory.names_booking(room.room_id)
        return source.matched_names is None or names <= source.matched_names

    def is_scheduled(self, room: Room, terms: tuple[str, ...], day: dt.date) -> bool:
        """Whether the sources know the room. One that has had classes needs some this term."""
        timetable, room_ids = self._timetable, self._timetable.directory.booked_as(room.room_id)

        def books_it(source: Source) -> bool:
            return not source.covered_rooms.isdisjoint(room_ids)

        if any(books_it(timetable.sources[name]) for name in terms):
            return True
        is_classroom = any(map(books_it, timetable.terms.values()))
        return not is_classroom and any(map(books_it, self.covering(room, day)))

    def near(self, room: Room) -> list[Source]:
        """The sources that cover a room on some day."""
        in_building = self._by_building.get(match_key(room.building), [])
        return in_building + self._by_room.get(room.room_id, [])

    def _reaches(self, source: Source, day: dt.date) -> bool:
        if self.goes_on(source):
            return source.exported <= day or bool(source.days and source.days[0] <= day)
        return _spans(source, day)

    def _is_for_one_occasion(self, source: Source) -> bool:
        bookings = [entry.what for entry in source.bookings]
        periods = [each for each in self._campus.periods.values() if source.name in each.sources]
        return bool(bookings) and (
            all(each.kind == "exam" for each in bookings)
            or any(all(p.start <= b.start.date() <= p.end for b in bookings) for p in periods)
        )

    def _is_complete_feed(self, source: Source) -> bool:
        feed = self._campus.feeds.get(source.name)
        return bool(source.kind == "feed" and feed and feed.complete)

    def _lists_few_known_classes(self, name: str) -> bool:
        """Whether a feed has under half of its rooms' classes, in a week shared with each term."""
        calendar, feed = self._timetable.calendar, self._timetable.sources[name]
        shown, hidden = feed.days, feed.hidden_rooms | feed.dismissed_rooms
        room_ids = [
            room_id
            for room_id, room in self._timetable.rooms.items()
            if room_id not in hidden and any(each is feed for each in self.near(room))
        ]
        is_listed = []
        for dates in map(calendar.days_of, self._timetable.terms.values()):
            shared = (
                days_from(max(dates[0], shown[0]), min(dates[1], shown[1]))
                if dates and shown
                else ()
            )
            for day, room_id in product(islice(shared, 7), room_ids):
                booked = [
                    b.what for b in calendar.bookings_on(room_id, day) if b.source.name == name
                ]
                for each in calendar.classes_on(room_id, day):
                    middle = each.what.start_time + each.what.minutes // 2
                    clock = dt.datetime.combine(day, dt.time()) + dt.timedelta(minutes=middle)
                    is_listed.append(any(b.start <= clock < b.end for b in booked))
        return 2 * sum(is_listed) < len(is_listed)

    def _holds_classes(self, source: Source) -> bool:
        return source.kind == "term" or self._is_complete_feed(source)

    def _only_room(self, name: str) -> str:
        """The room of a feed that is one room's calendar."""
        feed = self._campus.feeds.get(name)
        room = self._timetable.directory.room(feed.room) if feed and feed.room else None
        return room.room_id if room else ""

    @cached_property
    def _going_on(self) -> set[str]:
        return {
            name
            for name, each in self._timetable.sources.items()
            if each.kind == "feed"
            or (each.kind == "file" and each.is_renewed and not self._is_for_one_occasion(each))
        }

    @cached_property
    def _with_unknown_places(self) -> list[Source]:
        sources = self._timetable.sources.values()
        return [each for each in sources if each.kind == "file" and each.matched_names is not None]

    @cached_property
    def _lacking_places(self) -> list[tuple[str, DateRange]]:
        """The sources that left out a place which is no longer in `not_rooms`, with their days."""
        now, days_of = self._campus.files.not_room_keys, self._timetable.calendar.possible_days
        sources = (each for each in self._timetable.sources.values() if each.not_rooms - now)
        return [(each.name, days) for each in sources if (days := days_of(each))]

    @cached_property
    def _named(self) -> set[str]:
        sources = self._timetable.sources.values()
        return set(self._by_room).union(*(s.covered_rooms | s.shown_rooms for s in sources))

    @cached_property
    def _feeds_by_room(self) -> dict[str, list[str]]:
        """The feeds of campus.toml. Those that may book any room are under the empty id."""
        feeds: dict[str, list[str]] = {}
        for name in self._campus.feeds:
            feeds.setdefault(self._only_room(name), []).append(name)
        return feeds

    @cached_property
    def _by_building(self) -> dict[str, list[Source]]:
        buildings: dict[str, list[Source]] = {}
        for name, source in self._timetable.sources.items():
            if not self._only_room(name):
                for key in set(map(match_key, self.buildings(source))):
                    buildings.setdefault(key, []).append(source)
        return buildings

    @cached_property
    def _by_shown_building(self) -> dict[str, list[Source]]:
        buildings: dict[str, list[Source]] = {}
        for source in self._timetable.sources.values():
            shown = self._buildings_of(source.shown_rooms | source.unseen_rooms)
            for key in set(map(match_key, shown)) - set(map(match_key, self.buildings(source))):
                buildings.setdefault(key, []).append(source)
        return buildings

    @cached_property
    def _by_room(self) -> dict[str, list[Source]]:
        rooms: dict[str, list[Source]] = {}
        for name, source in self._timetable.sources.items():
            rooms.setdefault(self._only_room(name), []).append(source)
        return rooms


def _spans(source: Source, day: dt.date) -> bool:
    return bool(source.days and source.days[0] <= day <= source.days[1])
