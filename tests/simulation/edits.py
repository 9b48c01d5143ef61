"""Edits to campus.toml and the room list, most of them slips. They join `MISHAPS`."""

from tests.simulation.campus import DAY, REGISTRAR, WEEKDAYS
from tests.simulation.mishaps import Mishap


class _SlipInSettings(Mishap):
    """campus.toml says what is not so, and everybody comes as before."""

    sources = (REGISTRAR,)

    def can_happen(self):
        return not self.h.mishaps and self.h.stored_settings["terms"]


class TimeZoneSlips(_SlipInSettings):
    def settings(self, settings):
        settings["timezone"] = "America/Los_Angeles"


class TermStartSlips(_SlipInSettings):
    """The break before the term then seems to go on."""

    def settings(self, settings):
        term = settings["terms"].get(self.campus.term_on(self.h.today))
        if term and term["start"] <= self.h.today < term["end"] and settings["periods"]:
            pause = {"start": term["start"], "end": self.h.today, "sources": ["events"]}
            settings["periods"]["pause"], term["start"] = pause, self.h.today + DAY


class TermStartSlipsInTwoEdits(TermStartSlips):
    """The break is added a day later, as the doubt's cure suggests."""

    def begin(self):
        self.first_day = self.h.today

    def settings(self, settings):
        super().settings(settings)
        if self.h.today == self.first_day:
            settings["periods"].pop("pause", None)


class RateSlips(_SlipInSettings):
    def settings(self, settings):
        settings["ventilation"] = {"lecture_classroom": {"cfm_per_person": 0.75}}


class AliasJoinsTwoRooms(_SlipInSettings):
    def begin(self):
        self.kept, self.other = self.random.sample(self.campus.rooms, 2)

    def settings(self, settings):
        settings["room_aliases"] = {self.kept.id: [self.other.id]}


class RoomTakenForTwoOthers(_SlipInSettings):
    """It is said to be a combined room, whose parts are in another zone."""

    def settings(self, settings):
        settings["combined_rooms"] = {"LIB-310": ["SCI-101", "SCI-102"]}


class MakeUpDayAfterTheTerm(_SlipInSettings):
    """This edit is true: classes that snow has cancelled meet on an exam day."""

    longest_days = 1

    def can_happen(self):
        return super().can_happen() and self.h.today in self.campus.exams

    def begin(self):
        others = WEEKDAYS[:5].replace(WEEKDAYS[self.h.today.weekday()], "")
        self.campus.follows[self.h.today] = self.random.choice(others)


class ZoneMisspelt(Mishap):
    """The fan of the room's true zone must go on running for it."""

    sources = (REGISTRAR,)

    def begin(self):
        zones = [room.zone for room in self.campus.rooms]
        self.room = self.random.choice([r for r in self.campus.rooms if zones.count(r.zone) > 1])
        self.zone = self.random.choice([f"{self.room.zone}1", "AHU-4"])

    def can_happen(self):
        """A zone whose rooms all leave it is no longer known, and its points say so."""
        return not any(isinstance(each, ZoneMisspelt) for each in self.h.mishaps)

    def room_list(self, rooms):
        rooms[rooms.index(self.room)] = self.room._replace(zone=self.zone)


class RoomListedTwice(Mishap):
    """Its second row has another zone."""

    sources = (REGISTRAR,)

    def begin(self):
        self.room = self.random.choice(self.campus.rooms)

    def room_list(self, rooms):
        zones = {each.zone for each in self.campus.rooms} - {self.room.zone}
        rooms.append(self.room._replace(zone=max(zones)))
