"""One room's presence sensor, and how it fails. It knows no Roomcast.

It draws its own lots, so a history is otherwise the same with it and without.
"""

import datetime as dt
from math import ceil
from random import Random

from tests.simulation.campus import DAY, OPEN_MINUTES, REGISTRAR, ZONE

MINUTE = dt.timedelta(minutes=1)
PAST_DAYS = 21
IDLE = {"motion": 0, "headcount": 0, "devices": 2}


class Sound:
    """`people` is what it shows at a time, or None. It is sent `delay` later."""

    delay = 0 * MINUTE

    def __init__(self, sensor, last_day=dt.date.max):
        self.sensor, self.last_day = sensor, last_day

    def __repr__(self):
        return f"{type(self).__name__}({self.sensor.room.id}, to {self.last_day})"

    def people(self, at):
        return self.sensor.people_in(self.sensor.room, at)


class DeadSensor(Sound):
    def people(self, at):
        return None


class SensorStuckEmpty(Sound):
    def people(self, at):
        return 0


class SensorStuckFull(Sound):
    def people(self, at):
        return 7


class SensorSendsLate(Sound):
    delay = 25 * MINUTE


class SensorShowsThePast(Sound):
    def people(self, at):
        return super().people(at - 180 * MINUTE)


class MisplacedSensor(Sound):
    def people(self, at):
        rooms = self.sensor.campus.rooms
        return self.sensor.people_in(rooms[rooms.index(self.sensor.room) - 1], at)


FAULTS = Sound.__subclasses__()


class Sensor:
    def __init__(self, seed, campus):
        self.random, self.campus = Random(f"sensor {seed}"), campus
        self.room = self.random.choice([r for r in campus.rooms if r.space_type != "laboratory"])
        self.kind, self.state = self.random.choice(list(IDLE)), Sound(self)
        self._next = dt.datetime.combine(campus.first_day - PAST_DAYS * DAY, dt.time(), ZONE)
        self._sent = {}

    def wake(self, today, may_fail):
        """Gives the fault that begins this morning, if any."""
        if self.state.last_day < today:
            self.state = Sound(self)
        if may_fail and type(self.state) is Sound and self.random.random() < 0.3:
            self.state = self.random.choice(FAULTS)(self, today + self.random.randrange(4) * DAY)
            return self.state
        return None

    def people_in(self, room, at):
        """Those who meet there, or who drop in for one hour in seven."""
        minute = 60 * at.hour + at.minute
        meeting = (g for g in self.campus.on(at.date()) if g.start <= minute < g.end)
        drop_in = minute in OPEN_MINUTES and (at.day + at.hour) % 7 == 0
        return sum(each.people for each in meeting if each.room == room) or 2 * drop_in

    def readings_until(self, now):
        """Those that it has not yet sent: one every ten minutes, and one of the moment."""
        last, times = now - self.state.delay, []
        while self._next < last:
            times.append(self._next)
            self._next += 10 * MINUTE
        shown = {at: self.state.people(at) for at in (*times, last) if at not in self._sent}
        shown = {at: people for at, people in shown.items() if people is not None}
        self._sent |= shown
        return [
            {"room_id": self.room.id, "at": at.isoformat(), self.kind: self._value(people)}
            for at, people in shown.items()
        ]

    def allowance(self):
        return ceil(self.room.seats / 10)

    def why_not_quiet(self, now):
        """What forbids taking the room's drop-in air away, if anything does."""
        newest = max(self._sent, default=None)
        if newest is None or now - newest >= 20 * MINUTE:
            return "its sensor is silent"
        if self._sent[newest]:
            return "its sensor shows people"
        spans = sorted(
            each.span(day)
            for day in (now.date() - n * DAY for n in range(PAST_DAYS))
            for each in self.campus.gatherings
            if (each.source, each.room) == (REGISTRAR, self.room) and each.told
            if self.campus.meets(each, day) and each.span(day)[1] <= newest
        )[-2:]
        seen = any(n and a <= at < b for at, n in self._sent.items() for a, b in spans)
        return "its sensor missed two classes" if len(spans) == 2 and not seen else ""

    def _value(self, people):
        return people > 0 if self.kind == "motion" else IDLE[self.kind] + people
