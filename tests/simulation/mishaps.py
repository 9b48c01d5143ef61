"""What goes wrong. A mishap begins one morning, lasts some days, and is then mended.

Left out are the mishaps that no software could notice; docs/architecture.md lists them.
"""

import datetime as dt
import shutil

from tests.simulation.campus import DAY, EVENTS, FEED, NOBODY, OPERATOR, REGISTRAR, ROOM_TO_COME
from tests.training.inputs.feeds.servers import SIGN_IN_PAGE, answering

MISHAPS = []


class Mishap:
    """Each method is a moment at which it may interfere with the history `h`."""

    sources = (REGISTRAR, EVENTS, FEED)
    longest_days = 4

    def __init_subclass__(cls):
        if not cls.__name__.startswith("_"):
            MISHAPS.append(cls)

    def __init__(self, h):
        self.h, self.random, self.campus = h, h.random, h.campus
        own = [each for each in self.sources if each != FEED or h.campus.feed_kind]
        self.source = self.random.choice(own) if own else None
        self.last_day = h.today + self.random.randrange(self.longest_days) * DAY

    def __repr__(self):
        return f"{type(self).__name__}({self.source}, to {self.last_day})"

    def can_happen(self):
        return self.source is not None

    def begin(self): ...
    def each_morning(self): ...
    def settings(self, settings): ...
    def room_list(self, rooms): ...
    def rows(self, source, rows): ...
    def after_delivery(self, told_before): ...
    def mend(self): ...

    def stops(self, source):
        return False

    def new_gathering(self, room=None):
        """One that its source lists for the first time, and that meets soon."""
        if self.source == REGISTRAR:
            return self.campus.add_class(self.campus.term_on(self.h.today), room, "MTWRFS")
        return self.campus.add_event(
            self.source, self.h.today + self.random.randrange(2) * DAY, room
        )


class _DamagedRows(Mishap):
    """A new row and a few old ones are damaged."""

    def begin(self):
        own = [each for each in self.campus.gatherings if each.source == self.source]
        self.victims = [self.new_gathering(), *self.random.sample(own, self.random.randrange(3))]

    def rows(self, source, rows):
        for row in rows:
            if row.truth in self.victims and not row.truth.is_cancelled:
                self.damage(row)


class UnreadableSize(_DamagedRows):
    sources = (REGISTRAR, EVENTS)

    def damage(self, row):
        row.damage("times", people="1OO" if self.source == REGISTRAR else "~100")


class UnreadableTime(_DamagedRows):
    sources = (REGISTRAR, EVENTS)

    def damage(self, row):
        row.damage("times", end="2x:3O")


class TimeToBeAnnounced(_DamagedRows):
    sources = (REGISTRAR,)

    def damage(self, row):
        row.damage("room", days="", start="TBA", end="TBA")


class UnclearStatus(_DamagedRows):
    sources = (REGISTRAR,)

    def damage(self, row):
        row.damage("times", status="X")


class UnclearStatusAndSize(_DamagedRows):
    sources = (REGISTRAR,)

    def damage(self, row):
        row.damage("times", status="X", people="1OO")


class MisspeltRoom(_DamagedRows):
    def damage(self, row):
        row.damage("times", room=row.room.replace("0", "O").replace("115", "1I5"))


class RoomIsAnError(_DamagedRows):
    sources = (REGISTRAR, EVENTS)

    def damage(self, row):
        row.damage("times", room="#REF!")


class RowCutShort(_DamagedRows):
    sources = (REGISTRAR, EVENTS)

    def begin(self):
        """More than two that are alike would pass for a file that trims its rows."""
        super().begin()
        del self.victims[2:]

    def can_happen(self):
        return not any(isinstance(each, RowCutShort) for each in self.h.mishaps)

    def damage(self, row):
        row.damage("times", is_cut=True)


class RoomDescribed(_DamagedRows):
    def damage(self, row):
        if row.room == row.truth.room.number:
            row.room += " - Seminar Room"


class SecondRoomBehindOtherWords(Mishap):
    sources = (EVENTS,)

    def begin(self):
        self.first, second = self.random.sample(self.campus.rooms[:2], 2)
        self.event = self.new_gathering(second)
        self.words = self.random.choice(["+ overflow in {}", "with {}", "(also {})"])

    def rows(self, source, rows):
        for row in rows:
            if row.truth is self.event and row.building == self.first.building:
                row.room = f"{self.first.number} {self.words.format(row.room)}"


class EventWithoutNameOrSize(Mishap):
    """The row above it is a small event, or a cancelled one."""

    sources = (EVENTS,)

    def begin(self):
        above, self.event = self.new_gathering(), self.new_gathering()
        above.people, above.is_cancelled = 3, above.is_cancelled or self.random.random() < 0.5
        self.event.people = self.event.room.seats

    def rows(self, source, rows):
        for row in rows:
            if row.truth is self.event and not self.event.is_cancelled:
                row.has_title, row.people, row.status = False, "", ""


class MoveInANewColumn(Mishap):
    """A new event's row has the room that was first meant, and beside it the true one."""

    sources = (EVENTS,)

    def begin(self):
        self.first, room = self.random.sample(self.campus.rooms, 2)
        self.event = self.new_gathering(room)

    def rows(self, source, rows):
        for row in rows:
            if row.truth is self.event and row.truth.room != self.first:
                row.moved_to = f"{row.truth.room.building} {row.truth.room.number}"
                row.building, row.room = self.first[:2]


class ExportsStop(Mishap):
    longest_days = 14

    def each_morning(self):
        self.new_gathering()

    def stops(self, source):
        return source == self.source


class FeedAnswersWrongly(ExportsStop):
    sources = (FEED,)
    longest_days = 4

    def begin(self):
        nothing = b'{"space_reservations": {}}'
        self.fault = self.random.choice(
            [answering(b"", 403), *map(answering, (SIGN_IN_PAGE, nothing))]
        )

    def each_morning(self):
        super().each_morning()
        self.h.feed_fault = self.fault


class _BlindSpot(Mishap):
    """Roomcast has been told that it may not see all. People whom no source lists then come, some
    to a room in which a small event is booked."""

    sources = (EVENTS,)

    def blind_rooms(self):
        return self.campus.rooms

    def each_morning(self):
        for room in self.random.sample(rooms := self.blind_rooms(), min(len(rooms), 2)):
            crowd = self.campus.add_event(NOBODY, self.h.today, room)
            crowd.people, crowd.hint = room.seats, "room"
            if self.random.random() < 0.5 and not crowd.is_cancelled:
                self.beside(crowd)

    def beside(self, crowd):
        small = self.campus.add_event(EVENTS, crowd.date, crowd.room)
        small.start, small.end, small.people = crowd.start, crowd.end, 4
        self.h.must_export = True


class BuildingNotDeclared(_BlindSpot):
    def begin(self):
        self.building = self.random.choice(self.campus.rooms).building

    def settings(self, settings):
        settings["timetable_complete"] = [
            b for b in settings["timetable_complete"] if b != self.building
        ]

    def blind_rooms(self):
        return [room for room in self.campus.rooms if room.building == self.building]


class CalendarLeftOut(_BlindSpot):
    def can_happen(self):
        return not self.campus.feed_is_complete

    def begin(self):
        self.key = self.random.choice(["terms", "periods"])

    def settings(self, settings):
        settings[self.key] = {}

    def blind_rooms(self):
        is_exam_week = self.campus.exams[0] <= self.h.today <= self.campus.exams[1]
        is_blind = is_exam_week == (self.key == "periods") and self.h.today != self.campus.closed
        return self.campus.rooms * is_blind


class FeedNeverSynced(_BlindSpot):
    """It holds guest lectures, which fill the room of a class."""

    name = "guests"

    def settings(self, settings):
        settings["feeds"][self.name] = {"kind": "icalendar", "url_env": "NOT_SET_YET"}

    def each_morning(self):
        for each in [g for g in self.campus.on(self.h.today) if g.source == REGISTRAR][:2]:
            crowd = self.campus.add_event(NOBODY, self.h.today, each.room)
            crowd.start, crowd.end, crowd.people = each.start, each.end, each.room.seats
            crowd.hint = "room"


class FeedWithAFilesName(FeedNeverSynced):
    name = EVENTS


class RoomThatNoSourceNames(_BlindSpot):
    longest_days = 14

    def can_happen(self):
        return not self.h.extra_rooms

    def begin(self):
        self.h.extra_rooms.append(ROOM_TO_COME)

    def blind_rooms(self):
        return self.h.extra_rooms

    def beside(self, crowd):
        """An event there would name it."""


class RoomHiddenFromFeed(_BlindSpot):
    def can_happen(self):
        kind = self.campus.feed_kind
        return kind == "microsoft365" or (kind == "25live" and self.campus.feed_is_complete)

    def begin(self):
        self.room = self.random.choice(self.campus.rooms)

    def each_morning(self):
        self.h.hidden_rooms.append(self.room)
        super().each_morning()

    def rows(self, source, rows):
        if source == FEED:
            for row in [row for row in rows if row.truth.room == self.room]:
                rows.remove(row)
                row.truth.told, row.truth.hint = 0, ""

    def blind_rooms(self):
        return [self.room]


class RoomCalendarFails(_BlindSpot):
    """What the room's calendar last listed is still owed."""

    def can_happen(self):
        return self.campus.feed_kind == "microsoft365"

    def begin(self):
        self.room = self.random.choice(self.campus.rooms)
        self.fault = self.random.choice(
            [answering(b"", 403), answering(b"", 404), answering(b"{}")]
        )

    def each_morning(self):
        self.h.failing_rooms[f"{self.room.building} {self.room.number}"] = self.fault
        super().each_morning()

    def blind_rooms(self):
        return [self.room]


class TermNotImported(_BlindSpot):
    """The registrar's job goes on exporting only the term that has ended."""

    longest_days = 14

    def can_happen(self):
        return not (self.campus.feed_is_complete or self.h.has_next_term)

    def begin(self):
        self.term = list(self.campus.terms)[1]

    def rows(self, source, rows):
        rows[:] = [row for row in rows if row.truth.term != self.term]

    def blind_rooms(self):
        return self.campus.rooms * (self.h.today >= self.campus.terms[self.term][0])


class _StoreMishap(Mishap):
    """They come one at a time."""

    longest_days = 2

    def can_happen(self):
        return self.source and not any(isinstance(each, _StoreMishap) for each in self.h.mishaps)


class DiskFull(_StoreMishap):
    def begin(self):
        self.h.product.disk_is_full = True

    def each_morning(self):
        self.new_gathering()
        self.h.walk_in()
        self.h.must_export = True

    def mend(self):
        self.h.product.disk_is_full = False


class TimetableDamaged(_StoreMishap):
    """It is mended by a forced import, or in every other history by a restore."""

    def begin(self):
        self.h.product.back_up()
        self.new_gathering()
        self.version = self.h.product.store.timetables.served()

    def after_delivery(self, told_before):
        versions = self.h.product.store.timetables
        if self.version and versions.served() != self.version:
            path = versions.folder / str(versions.served()) / "timetable.joblib"
            path.write_bytes(path.read_bytes()[:-20])
            self.version = None
            for gathering, told in told_before.items():
                if gathering.told > told:
                    gathering.told, gathering.hint = told, "times"
                gathering.was_lost = gathering.told != gathering.people

    def mend(self):
        self.h.must_force |= self.version is None
        if self.version is None and self.h.seed % 2:
            self.h.product.restore()
            self.h.skipped = self.source


class PointerDeleted(_StoreMishap):
    def begin(self):
        (self.h.product.store.timetables.folder / "served.json").unlink(missing_ok=True)
        self.h.skipped = self.random.choice([REGISTRAR, EVENTS])


class _DatabaseMishap(_StoreMishap):
    sources = (OPERATOR,)

    def each_morning(self):
        self.h.walk_in()

    def forget_bookings(self):
        for each in self.campus.gatherings:
            if each.source == OPERATOR and each.told:
                each.told, each.hint = 0, "times"

    @property
    def file(self):
        return self.h.product.store.folder / "roomcast.db"


class DatabaseDown(_DatabaseMishap):
    def begin(self):
        self.h.book()
        self.content = self.file.read_bytes()
        self.file.write_bytes(b"out of reach" + self.content[12:])
        self.forget_bookings()

    def mend(self):
        self.file.write_bytes(self.content)


class DatabaseLost(_DatabaseMishap):
    def begin(self):
        self.h.book()
        self.file.unlink()
        self.forget_bookings()

    def mend(self):
        self.h.enter_overrides_again()


class OlderDatabaseRestored(DatabaseLost):
    def begin(self):
        self.h.close()
        backup = shutil.copy(self.file, self.h.product.folder / "backup.db")
        self.h.reopen()
        self.h.book()
        shutil.copy(backup, self.file)
        self.forget_bookings()


class BackupRestored(_DatabaseMishap):
    """`roomcast restore` goes back to before a booking, and before a closure was undone."""

    longest_days = 1

    def begin(self):
        self.h.close()
        self.h.product.back_up()
        self.h.reopen()
        self.h.book()
        self.h.product.restore()


class BackupRestoredAfterALoss(DatabaseLost):
    def begin(self):
        self.h.close()
        self.h.product.back_up()
        self.h.reopen()
        super().begin()
        self.h.product.restore()


class OlderExportAfterARestore(_StoreMishap):
    """The job that follows a restore sends an export from before the backup's successor."""

    sources = (REGISTRAR, EVENTS)
    longest_days = 1

    def begin(self):
        self.h.product.back_up()
        self.gathering, self.is_restored = self.new_gathering(), False

    def after_delivery(self, told_before):
        if not self.is_restored:
            self.h.product.restore()
            self.is_restored = self.h.must_export = True
            self.h.deliver()

    def rows(self, source, rows):
        rows[:] = [row for row in rows if not (self.is_restored and row.truth is self.gathering)]


class SensorClockOff(Mishap):
    sources = (NOBODY,)

    def each_morning(self):
        self.h.clock_error = dt.timedelta(minutes=self.random.choice([-300, -20, -8, 20, 60]))
        self.h.walk_in()


class SensorClockReset(Mishap):
    sources = (NOBODY,)

    def each_morning(self):
        self.h.clock_error = -self.random.choice([2, 30, 26 * 365, 55 * 365]) * DAY
        self.h.walk_in()


class EventComesBackToAClosedRoom(Mishap):
    """It is cancelled for a closure and then held after all, and nobody undoes the closure."""

    sources = (EVENTS, FEED)
    longest_days = 1

    def can_happen(self):
        return not self.h.mishaps

    def begin(self):
        event, self.h.must_export = self.new_gathering(), True
        self.h.deliver()
        self.h.product.follow()
        if not event.is_cancelled and self.h.close_for(
            {"room_id": event.room.id}, [event.room], event.date
        ):
            event.is_cancelled = True
            self.h.deliver()
            event.is_cancelled, event.told, event.called_off_by = False, 0, set()


class ClosureMistyped(Mishap):
    """An operator closes the campus for a month in place of a day, and everybody comes."""

    sources = (OPERATOR,)
    longest_days = 1

    def can_happen(self):
        is_dated = not any(isinstance(each, CalendarLeftOut) for each in self.h.mishaps)
        return is_dated and self.h.stored_settings["terms"]

    def begin(self):
        end = self.h.now + 30 * DAY
        self.h.product.put("mistyped", self.h.now, end, building="*", closed=True)
