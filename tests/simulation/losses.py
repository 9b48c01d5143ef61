"""Updates that would take air from people who still come. They join `MISHAPS`."""

from copy import copy

from tests.simulation.campus import DAY, EVENTS, FEED, REGISTRAR, WEEKDAYS
from tests.simulation.mishaps import (
    Mishap,
    RoomIsAnError,
    TimeToBeAnnounced,
    UnclearStatus,
    UnreadableSize,
)

MIN_WRONG_ROWS = 5
"""A few wrong rows cannot be told from real changes, so a mishap that has fewer does nothing."""


class _WrongRows(Mishap):
    """Many rows say what is not so. What they said before is still owed."""

    def rows(self, source, rows):
        for term in sorted({row.truth.term for row in rows}) if source == self.source else ():
            own = [row for row in rows if row.truth.term == term]
            spoilt = [copy(row) for row in own]
            self.damage([row for row in self.chosen(spoilt) if not row.truth.was_lost], spoilt)
            wrong = [row for row in own if row not in spoilt]
            known = [r for r in wrong if self.h.is_told_and_coming(r.truth) and r.tells == "all"]
            if len(known) >= self.fewest(own):
                for row in (row for row in spoilt if row not in own):
                    row.tells = ""
                rows[:] = [row for row in rows if row.truth.term != term] + spoilt

    def chosen(self, rows):
        return rows

    def fewest(self, rows):
        return max(MIN_WRONG_ROWS, len(rows) / 5)


class TimesShifted(_WrongRows):
    def begin(self):
        self.minutes = 60 * self.random.choice([-5, -1, 1, 4, 5])

    def damage(self, chosen, _):
        for row in chosen:
            if isinstance(row.start, int) and isinstance(row.end, int):
                row.start, row.end = row.start + self.minutes, row.end + self.minutes


class SpoiltExportAgainAfterARestore(TimesShifted):
    """The operator restores the last backup, and the job goes on sending the same."""

    sources = (REGISTRAR, EVENTS)

    def can_happen(self):
        return not self.h.mishaps

    def begin(self):
        super().begin()
        self.h.product.back_up()
        self.is_restored = False

    def after_delivery(self, told_before):
        if not self.is_restored and self.h.mishaps == [self]:
            self.is_restored = True
            self.h.product.restore()
            self.h.deliver()
        self.is_restored = True


class DaysShifted(_WrongRows):
    def begin(self):
        self.days = self.random.choice([1, 2, 6])

    def damage(self, chosen, _):
        for row in chosen:
            later = sorted((WEEKDAYS.index(day) + self.days) % 7 for day in row.days)
            row.days = "".join(WEEKDAYS[each] for each in later)
            row.date = row.date and row.date + self.days * DAY


class ColumnsOutOfStep(_WrongRows):
    """Some columns of a spreadsheet are sorted, or slide by a row, without the others."""

    sources = (REGISTRAR, EVENTS)

    def begin(self):
        self.columns = self.random.choice([("building", "room"), ("start", "end")])
        self.is_sorted = self.random.random() < 0.5

    def damage(self, chosen, _):
        cells = [[getattr(row, name) for name in self.columns] for row in chosen]
        cells = sorted(cells, key=str) if self.is_sorted else cells[1:] + cells[:1]
        for row, own in zip(chosen, cells, strict=True):
            vars(row).update(zip(self.columns, own, strict=True))


class RoomRenumbered(_WrongRows):
    """However few its bookings are, they now name a room that nobody knows."""

    def begin(self):
        self.room = self.random.choice(self.campus.rooms)
        self.name = self.random.choice(["AUD", f"1{self.room.number}", f"{self.room.number}A"])

    def chosen(self, rows):
        return [row for row in rows if row.truth.room == self.room]

    def fewest(self, rows):
        return 1

    def damage(self, chosen, _):
        for row in chosen:
            row.room = self.name


class MassCancellation(_WrongRows):
    def begin(self):
        self.every = self.random.choice([1, 2])

    def chosen(self, rows):
        return [row for row in rows if row.truth.number % self.every == 0]

    def damage(self, chosen, _):
        for row in chosen:
            row.status = "Cancelled"


class FileCut(_WrongRows):
    def begin(self):
        self.share = self.random.uniform(0.1, 0.95)

    def chosen(self, rows):
        return rows[max(round(self.share * len(rows)), 1) :]

    def fewest(self, rows):
        """A feed may delete a few bookings without a word. A file may not."""
        return super().fewest(rows) if self.source == FEED else 1

    def damage(self, chosen, rows):
        rows[:] = [row for row in rows if row not in chosen]


class DoubtLost(Mishap):
    """A new row comes damaged, and from the next export on it does not come at all."""

    sources = (REGISTRAR, EVENTS)

    def begin(self):
        self.victim, self.last_day = self.new_gathering(), self.last_day + 2 * DAY
        kinds = [
            UnreadableSize,
            RoomIsAnError,
            *[TimeToBeAnnounced, UnclearStatus] * (self.source == REGISTRAR),
        ]
        self.kind = self.random.choice(kinds)

    def each_morning(self):
        self.h.must_export = True

    def rows(self, source, rows):
        for row in [row for row in rows if row.truth is self.victim]:
            if self.victim.hint and not self.victim.was_lost:
                rows.remove(row)
            elif not self.victim.is_cancelled:
                self.kind.damage(self, row)


class _OneEventsExport(Mishap):
    sources = (EVENTS,)
    longest_days = 1

    def known_after_today(self, source, rows):
        return [r for r in rows if source == EVENTS and r.date > self.h.today and r.truth.told]


class TodaysEventSeemsToMove(_OneEventsExport):
    """The export begins tomorrow, and lists next week's event of the same name."""

    def rows(self, source, rows):
        todays = [row for row in rows if row.date == self.h.today and row.truth.told]
        for row in todays[:1] if source == EVENTS else ():
            row.damage("", date=row.date + 7 * DAY)


class LaterDaysFileComesEarly(_OneEventsExport):
    """It begins after an event, and lists the next week's of the same name."""

    def rows(self, source, rows):
        coming = self.known_after_today(source, rows)
        if first := min(coming, key=lambda row: row.date, default=None):
            rows[:] = [row for row in rows if row.date > first.date or row is first]
            first.damage("", date=first.date + 7 * DAY)


class EventLosesItsRoomAsTheNextIsListed(_OneEventsExport):
    def rows(self, source, rows):
        coming = self.known_after_today(source, rows)
        for row in coming[:1]:
            rows.append(following := copy(row))
            following.damage("", date=row.date + 7 * DAY)
            row.damage("", building="", room="")


class HybridClassLosesItsRoom(Mishap):
    """It has a row for its online part, too. From the next export on, the other has no room."""

    sources = (REGISTRAR,)

    def can_happen(self):
        return not self.h.mishaps

    def begin(self):
        self.victim, self.last_day = self.new_gathering(), self.last_day + DAY
        self.is_known = False

    def each_morning(self):
        self.h.must_export = True

    def rows(self, source, rows):
        for row in [row for row in rows if row.truth is self.victim]:
            rows.append(online := copy(row))
            online.damage("", building="ONLINE", room="", days="", start="", end="")
            if self.is_known:
                row.damage("", building="", room="")

    def after_delivery(self, told_before):
        self.is_known |= bool(self.victim.told) and self.h.mishaps == [self]


class FeedGetsANarrowerAddress(Mishap):
    """The calendar at its new address lacks a booking that still stands."""

    sources = (FEED,)

    def can_happen(self):
        return self.campus.feed_kind == "icalendar" and not (self.h.mishaps or self.is_in_force)

    @property
    def is_in_force(self):
        return "narrower" in self.h.stored_settings["feeds"]["feed"]["url"]

    def begin(self):
        own = [g for g in self.campus.gatherings if g.source == FEED and g.date >= self.h.today]
        self.missing = min(own, key=lambda each: each.date)

    def settings(self, settings):
        settings["feeds"]["feed"]["url"] += "?narrower"

    def rows(self, source, rows):
        if source == FEED and self.is_in_force:
            rows[:] = [row for row in rows if row.truth is not self.missing]
