"""One seeded history: thirteen days of a campus, its mishaps and its operator."""

import copy
import datetime as dt
import logging
import os
from contextlib import ExitStack
from random import Random
from unittest import mock

import time_machine

from occupancy.errors import StorageError
from tests.simulation import edits, exports, losses, oracle  # noqa: F401 (two add to `MISHAPS`)
from tests.simulation.campus import (
    DAY,
    DAYS,
    EVENTS,
    FEED,
    NOBODY,
    OPEN_MINUTES,
    OPERATOR,
    REGISTRAR,
    ROOM_TO_COME,
    ZONE,
    Campus,
    Closure,
)
from tests.simulation.mishaps import MISHAPS
from tests.simulation.product import Product
from tests.simulation.sensors import Sensor
from tests.simulation.withdrawals import WITHDRAWALS
from tests.training.inputs.feeds.graph import Graph
from tests.training.inputs.feeds.servers import PASSWORD, Server, TwentyFiveLive

SERVERS = {"25live": TwentyFiveLive, "microsoft365": Graph, "icalendar": Server}
MINUTE = dt.timedelta(minutes=1)
CALM_EVERY = 8
"""Each history whose seed is a multiple of this has no mishap."""
SENSED_EVERY = 3
"""Each whose seed is a multiple of this has a presence sensor in one room."""
TRIAL_EVERY = 5
"""Each whose seed is one more than a multiple of this runs a trial in every building."""


def run(seed, folder, mishaps=MISHAPS):
    """Live a history. It stops at the end of the first day with any `findings`."""
    with ExitStack() as stack:
        logging.disable()
        stack.callback(logging.disable, logging.NOTSET)
        stack.enter_context(mock.patch.dict(os.environ, FEED_PASSWORD=PASSWORD, no_proxy="*"))
        history = History(seed, folder, mishaps if seed % CALM_EVERY else (), stack)
        for day in range(DAYS):
            history.live_through(history.campus.first_day + day * DAY)
            if history.findings:
                break
    return history


class History:
    def __init__(self, seed, folder, possible, stack):
        self.seed, self.random, self._possible = seed, Random(seed), possible
        self.campus = Campus(self.random, trial_seed=seed * (seed % TRIAL_EVERY == 1))
        self.today = self.campus.first_day
        self.now = dt.datetime.combine(self.today, dt.time(4), ZONE)
        self._clock = stack.enter_context(time_machine.travel(self.now.timestamp(), tick=False))
        self._server = stack.enter_context(SERVERS.get(self.campus.feed_kind, Server)())
        self.product = Product(folder / "real")
        self.findings, self.mishaps, self.happened, self.probes = [], [], [], 0
        self.extra_rooms, self.stored_settings, self.has_next_term = [], {}, False
        self._stored_rooms, self._heard, self._undone, self._is_mended = [], {}, [], True
        self._stored_list = []
        self.must_force, self.quiet_probes, self.design_probes = False, 0, 0
        self.sensor = None if seed % SENSED_EVERY else Sensor(seed, self.campus)

    def live_through(self, day):
        self.today = day
        self._at(5 * 60)
        self.must_export = day in (
            self.campus.first_day + DAY,
            *(a for a, _ in self.campus.terms.values()),
        )
        self.skipped, self.feed_fault = None, None
        self.hidden_rooms, self.failing_rooms, self.clock_error = [], {}, 0 * MINUTE
        self._change_the_campus()
        self._begin_and_mend_mishaps()
        self.deliver()
        self._wake_the_sensor()
        if self.random.random() < 0.15:
            self.product.restart()
        self.product.follow()
        self._operate()
        self._check_withdrawal()
        self._check_calm()
        self._check_the_day()

    # The campus and its operator

    def _change_the_campus(self):
        campus, random = self.campus, self.random
        for _ in range(random.randrange(3)):
            campus.add_event(
                random.choice(campus.event_sources), self.today + random.randrange(4) * DAY
            )
        coming = [
            each
            for each in campus.gatherings
            if each.source in (REGISTRAR, EVENTS, FEED) and not each.is_cancelled
            if (each.date or campus.terms[each.term][1]) > self.today
        ]
        chosen, change = random.choice(coming), random.random()
        is_last_in_its_room = (
            sum(
                (g.room, g.source, g.term) == (chosen.room, chosen.source, chosen.term)
                for g in coming
            )
            < 2
        )
        if change < 0.15 and not is_last_in_its_room:
            chosen.is_cancelled = True
        elif change < 0.3 and not is_last_in_its_room:
            campus.move(chosen)
        elif change < 0.6 and chosen.source == REGISTRAR:
            chosen.people = max(chosen.people + random.randint(-2, 4), 3)
        elif change < 0.7:
            campus.add_class(campus.term_on(self.today))

    def _operate(self):
        action = self.random.random()
        if action < 0.25:
            self.book()
        elif action < 0.45 and self.close():
            closure, source = (
                self.campus.closures[-1],
                self.random.choice(self.campus.event_sources),
            )
            room = self.random.choice([each for each in closure.rooms if each != ROOM_TO_COME])
            self.campus.add_event(source, closure.day, room)
            self.must_export = True
            self.deliver()
            self.product.follow()
        elif action < 0.55:
            self.reopen()
        elif action < 0.65:
            zone = self.random.choice(self.campus.rooms).zone
            if self.product.put(
                f"air {self.today}", self.now, self.now + DAY, zone=zone, full_air=True
            ):
                self.campus.full_air.append((zone, self.today))

    def book(self):
        booking = self.campus.add_event(OPERATOR, self.today + self.random.randrange(2) * DAY)
        self._enter(booking)

    def _enter(self, booking):
        what = {"room_id": booking.room.id, "headcount": booking.people}
        if self.product.put(f"booking {booking.number}", *booking.span(booking.date), **what):
            booking.told = booking.people

    def close(self):
        """Close a room, a building or the campus for a day. Whatever was planned is called off."""
        campus, day = self.campus, self.today + self.random.randrange(2) * DAY
        room, spared = self.random.sample(campus.rooms, 2)
        every_room = [*campus.rooms, ROOM_TO_COME]
        place, rooms = self.random.choice(
            [
                ({"room_id": room.id}, [room]),
                (
                    {"building": room.building},
                    [r for r in every_room if r.building == room.building],
                ),
                (
                    {"building": "*", "except": [spared.id]},
                    [r for r in every_room if r != spared],
                ),
            ]
        )
        return self.close_for(place, rooms, day)

    def close_for(self, place, rooms, day):
        campus = self.campus
        closure = Closure(f"closure {self.random.random()}", tuple(rooms), day)
        midnight = dt.datetime.combine(day, dt.time(), ZONE)
        if not self.product.put(closure.id, midnight, midnight + DAY, closed=True, **place):
            return False
        campus.closures.append(closure)
        for each in campus.gatherings:
            if each.room in rooms and each.source != OPERATOR:
                each.called_off_by.add(closure.id)
        return True

    def reopen(self):
        if self.campus.closures and self.product.delete(self.campus.closures[-1].id):
            self._undone.append(self.campus.closures.pop())

    def enter_overrides_again(self):
        """As the manual says to, after a database is lost or an older one is restored."""
        self.product.start_afresh()
        self.campus.full_air.clear()
        for closure in self._undone:
            self.product.delete(closure.id)
        for each in self.campus.gatherings:
            if each.source == OPERATOR and each.date >= self.today:
                self._enter(each)

    # Mishaps, exports and syncs

    def _begin_and_mend_mishaps(self):
        for mishap in [each for each in self.mishaps if each.last_day < self.today]:
            self.mishaps.remove(mishap)
            mishap.mend()
            self.must_export = True
        is_under_way = self.today > self.campus.first_day + DAY
        while self._possible and is_under_way and self.random.random() < 0.35:
            mishap = self.random.choice(self._possible)(self)
            if mishap.can_happen():
                self.mishaps.append(mishap)
                self.happened.append((str(self.today), mishap))
                mishap.begin()
                self.must_export, self._is_mended = True, False
        for mishap in self.mishaps:
            mishap.each_morning()

    def _wake_the_sensor(self):
        if self.sensor:
            self.product.follow()
            self.product.post_all(self.sensor.readings_until(self.now))
            if fault := self.sensor.wake(self.today, may_fail=bool(self._possible)):
                self.happened.append((str(self.today), fault))

    def _rows(self, source):
        rows = exports.rows_of(self.campus, source, self.today)
        if source == REGISTRAR and self.today < self.campus.exams[0] - 2 * DAY:
            rows = [row for row in rows if row.truth.term == self.campus.term_on(self.today)]
        for mishap in self.mishaps:
            mishap.rows(source, rows)
        return rows

    def _is_stopped(self, source):
        return source == self.skipped or any(each.stops(source) for each in self.mishaps)

    def deliver(self):
        told_before = {each: each.told for each in self.campus.gatherings}
        is_due = (
            min(self._heard.get(s, dt.date.min) for s in (REGISTRAR, EVENTS))
            <= self.today - 3 * DAY
        )
        if self.must_export or is_due:
            self._export()
        if self.campus.feed_kind:
            self._sync()
        for mishap in self.mishaps:
            mishap.after_delivery(told_before)

    def _export(self):
        settings = exports.true_settings(self.campus, self._server)
        for mishap in self.mishaps:
            mishap.settings(settings)
        rooms = self.campus.rooms + self.extra_rooms
        files, listed = {"campus": exports.toml(settings)}, list(rooms)
        for mishap in self.mishaps:
            mishap.room_list(listed)
        is_asked_for = self.must_force or "room list" in self.product.store.unstored.names()
        if listed != self._stored_list or is_asked_for or self.skipped:
            files["rooms"] = exports.room_list(listed)
        writers = {REGISTRAR: exports.sections_file, EVENTS: exports.events_file}
        rows = {source: self._rows(source) for source in writers if not self._is_stopped(source)}
        rows = {source: own for source, own in rows.items() if own}
        files |= {"sections" if s == REGISTRAR else s: writers[s](rows[s]) for s in rows}
        error = self.product.load(files)
        if self.must_force and isinstance(error, StorageError):
            error = self.product.load(files, force=True)
        if error is None:
            self.stored_settings, self._stored_rooms, self.must_force = settings, rooms, False
            self._stored_list = listed
        elif not self.mishaps:
            self._find("the import", [f"refused: {error}"])
        for source, own in rows.items():
            if error is None or isinstance(error, StorageError):
                self._tell(source, own, is_stored=error is None)

    def _sync(self):
        if self._is_stopped(FEED) and not self.feed_fault:
            return
        rows, server = self._rows(FEED), self._server
        server.fault = self.feed_fault
        shown = [room for room in self.campus.rooms if room not in self.hidden_rooms]
        if self.campus.feed_kind == "microsoft365":
            server.calendars, server.failing = exports.mailboxes(rows, shown), self.failing_rooms
            rows = [row for row in rows if f"{row.building} {row.room}" not in self.failing_rooms]
        elif self.campus.feed_kind == "25live":
            server.spaces = [f"{room.building} {room.number}" for room in shown]
            server.reservations = exports.reservations(rows)
        else:
            server.body = exports.ics(rows)
        is_stored = self.product.sync()
        if is_stored or (self.product.disk_is_full and not self.feed_fault):
            self._tell(FEED, rows, is_stored)

    def _tell(self, source, rows, is_stored):
        """Note what has reached Roomcast."""
        if is_stored:
            self._heard[source] = self.today
        for row in rows:
            if row.tells:
                row.truth.was_lost = not is_stored and row.truth.told != row.truth.people
            self.has_next_term |= row.truth.term == list(self.campus.terms)[1]
            if is_stored and row.tells == "all":
                row.truth.told, row.truth.hint = row.truth.people, ""
            elif row.tells and row.truth.hint != "times":
                row.truth.hint = "room" if row.tells == "room" else "times"

    def is_told_and_coming(self, gathering):
        last_day = gathering.date or self.campus.terms[gathering.term][1]
        return gathering.told and not gathering.is_cancelled and last_day >= self.today

    def _is_overdue(self, source):
        if source not in self._heard:
            return False
        allowed = 0 if source == FEED else self.campus.max_age_days
        return (self.today - self._heard[source]).days > allowed

    # The three things that must hold

    def _check_the_day(self):
        """Nobody whom a source has listed is short, or without a fan."""
        campus, random = self.campus, self.random
        if random.random() < 0.3:
            self.walk_in()
        schedules = self.product.schedules(self.now)
        rooms = {
            room.id for room in self._stored_rooms if room in campus.rooms or self._is_known(room)
        }
        visits = [
            (minute, each.number, each)
            for each in campus.on(self.today)
            for minute in (each.start, random.randrange(each.start, each.end), each.end - 1)
            if each.room.id in rooms
        ]
        if self.sensor:
            visits += [(minute, 0, None) for minute in self.sensor.random.sample(OPEN_MINUTES, 4)]
        for minute, _, gathering in sorted(visits, key=lambda visit: visit[:2]):
            self._at(minute)
            if self.sensor and (not gathering or gathering.room == self.sensor.room):
                self._check_drop_in_air()
            if not gathering:
                continue
            room, command = gathering.room, schedules[gathering.room.zone][minute]
            if gathering.source == "walk-in":
                self._sense(gathering)
                command = ""  # the schedule was worked out before they came
            if gathering.source == NOBODY and not self._is_blind(gathering):
                continue
            answer, zone = self.product.room(room, self.now), self.product.zone(room.zone, self.now)
            is_overdue = self._is_overdue(gathering.source) and not self._is_closed(room)
            found = oracle.shortfalls(gathering, is_overdue, minute, answer, zone, command)
            self._find(f"{gathering} {answer}", found)
            self._check_figures(room.zone, zone)
            self.probes += 1

    def _check_drop_in_air(self):
        """A vacant room loses it only to a fresh sensor that sees nobody, and saw its classes."""
        sensor = self.sensor
        self.product.post_all(sensor.readings_until(self.now))
        answer = self.product.room(sensor.room, self.now)
        is_open = 60 * self.now.hour + self.now.minute in OPEN_MINUTES
        if is_open and self.today != self.campus.closed and answer["basis"] == "vacant":
            is_quiet, why_not = (
                answer["design_headcount"] < sensor.allowance(),
                sensor.why_not_quiet(self.now),
            )
            self._find(answer, [f"no drop-in air, though {why_not}"] * bool(is_quiet and why_not))
            self.quiet_probes += is_quiet

    def _is_blind(self, crowd):
        """Whether what Roomcast was told today has reached it, and nobody has closed the room."""
        return not self._is_closed(crowd.room) and self._heard_of_it()

    def _heard_of_it(self):
        settings = exports.true_settings(self.campus, self._server)
        for mishap in self.mishaps:
            mishap.settings(settings)
        has_synced = (
            not (self.hidden_rooms or self.failing_rooms) or self._heard.get(FEED) == self.today
        )
        return settings == self.stored_settings and has_synced

    def _is_closed(self, room):
        return any(room in each.rooms and each.day == self.today for each in self.campus.closures)

    def walk_in(self):
        self.campus.add_event(NOBODY, self.today).source = "walk-in"

    def _sense(self, walk_in):
        """People come with no booking. A counter finds them, or else CO2 does."""
        if walk_in.number % 2:
            self.product.post(walk_in.room, self.now + self.clock_error, headcount=walk_in.people)
            walk_in.told = walk_in.people
        else:
            self.product.post(walk_in.room, self.now + self.clock_error, co2_ppm=3500)
            walk_in.hint = "times"
            answer = self.product.room(walk_in.room, self.now)
            self._find(answer, oracle.under_design_airflow(walk_in.room, answer, "at high CO2"))

    def _check_figures(self, name, zone):
        rooms = [room for room in self._stored_rooms if room.zone == name and self._is_known(room)]
        answers = [self.product.room(room, self.now) for room in rooms]
        if all(room in self._stored_rooms for room in self._stored_list if room.zone == name):
            self._find(answers, oracle.inconsistencies(rooms, answers, zone))
        drawn = self.product.live.snapshot.planner.campus
        for room, answer in zip(rooms, answers, strict=True):
            if drawn.is_design_day(room.building, self.today):
                self._find(answer, oracle.under_design_airflow(room, answer, "on a design day"))
                self.design_probes += 1
        if (name, self.today) in self.campus.full_air:
            for room, answer in zip(rooms, answers, strict=True):
                self._find(answer, oracle.under_design_airflow(room, answer, "at full air"))

    def _is_known(self, room):
        return self.product.live.snapshot.planner.directory.room(room.id)

    def _check_withdrawal(self):
        """Withdrawing a declaration, or a source's going stale or unread, lowers no room's air."""
        if self.random.random() < 0.6:
            return
        twin = self.product.copy(self.product.folder.with_name("twin"))
        times = [self.now + self.random.randrange(2 * 24 * 60) * MINUTE for _ in range(6)]
        times += [each.span(self.today)[0] for each in self.campus.on(self.today)]
        rooms = list(filter(self._is_known, self._stored_rooms))
        asked = [(room, at) for room in rooms for at in times]
        before = [(twin.room(room, at), twin.zone(room.zone, at)["run"]) for room, at in asked]
        withdraw = self.random.choice(WITHDRAWALS)
        withdraw(twin, copy.deepcopy(self.stored_settings))
        twin.follow()
        for (room, at), (was, ran) in zip(asked, before, strict=True):
            answer, where = twin.room(room, at), f"{withdraw.__name__}, {room.id} at {at}"
            self._find(f"{where}: {was} {answer}", oracle.lowerings(room, was, answer))
            self._find(where, ["its fan stops"] * (ran and not twin.zone(room.zone, at)["run"]))

    def _check_calm(self):
        """With no mishap nothing is in doubt. After one, that holds again once it is mended."""
        if self.mishaps or not (self._is_mended or self._mend_the_rest()):
            return
        real = {room.id for room in self.campus.rooms}
        doubts = [
            each
            for each in self.product.doubts(self.now)
            if each.warning != "laboratory" and not real.isdisjoint(each.room_ids)
        ]
        self._find(doubts, ["in doubt with no mishap"] * bool(doubts))

    def _mend_the_rest(self):
        """Once every source has been heard whole, the operator accepts what is still held."""
        sources = [REGISTRAR, *self.campus.event_sources]
        self._is_mended = all(self._heard[source] == self.today for source in sources)
        if self._is_mended:
            self.product.accept()
            if self.product.store.unstored.names():  # the doubt's cure says to import again
                self._export()
            if self.campus.feed_kind:
                self._sync()
            self.product.follow()
        return self._is_mended

    def _at(self, minute):
        self.now = dt.datetime.combine(self.today, dt.time(), ZONE) + minute * MINUTE
        self._clock.move_to(self.now.timestamp())

    def _find(self, where, complaints):
        self.findings += [
            f"seed {self.seed}, {self.now:%a %F %R}: {complaint}\n  {where}\n  {self.happened}"
            for complaint in complaints
        ]
