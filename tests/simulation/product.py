"""Roomcast's own commands, store, database and answers, driven as an operator and a BMS would."""

import asyncio
import datetime as dt
import io
import json
import os
import resource
import shutil
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress

from occupancy.bookings.holds import holds_by_source
from occupancy.errors import RoomcastError
from occupancy.forecast.snapshot import doubts_from
from occupancy.storage import backup
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from service.answers.rooms import room_forecast
from service.answers.totals import flat_total
from service.changes import overrides
from service.changes.readings import take_readings
from service.publishing.schedules.plan import plans
from service.requests.problems import Problem
from service.state.live import LiveState
from training.cli.importing import sources
from training.cli.sensors import start_afresh
from training.inputs.feeds.sync import Syncer
from training.inputs.importing.importer import Inputs, store_import


class Product:
    def __init__(self, folder):
        self.folder, self.store = folder, Store(folder / "store")
        self.disk_is_full = False
        self.store.folder.mkdir(parents=True, exist_ok=True)
        self.restart()

    def copy(self, folder):
        """A second service, on a copy of the store and its database."""
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.store.folder, folder / "store")
        return Product(folder)

    def restart(self):
        self.live = LiveState(self.store, Database(self.store.folder), lambda: time.time())
        self.follow()

    def follow(self):
        """What the service's threads do four times a second."""
        with self._at_work():
            self.live.follow_store()
            self.live.follow_database()

    def load(self, files, force=False):
        """Import the texts named `sections`, `events`, `rooms` and `campus`. Gives any error."""
        paths = {
            name: self.folder / f"{name}.{'toml' if name == 'campus' else 'csv'}" for name in files
        }
        for name, path in paths.items():
            path.write_text(files[name])
            os.utime(path, (time.time(),) * 2)
        inputs = Inputs(
            files=[paths[name] for name in paths if name == "sections"],
            rooms=paths.get("rooms"),
            bookings=[str(paths[name]) for name in paths if name == "events"],
            campus=paths.get("campus"),
            as_of=self.today(),
            force=force,
        )
        try:
            with self._at_work():
                self.imported = store_import(inputs, self.store)
        except RoomcastError as error:
            return error
        return None

    def today(self):
        return dt.datetime.now(dt.timezone(dt.timedelta(hours=-5))).date()

    def sync(self):
        """Says whether the feed's reply was stored."""
        outcomes = []
        with self._at_work(), suppress(RoomcastError):
            asyncio.run(Syncer(self.store, outcomes.append, False, lambda: time.time()).once())
        return any(not each.has_failed or "were stored" in each.summary for each in outcomes[-1:])

    def accept(self):
        with self._at_work(), suppress(SystemExit):
            sources("accept", None, store=self.store.folder)
            # A room that has lost one of its calendars is accepted only by its id.
            held = holds_by_source(self.store.timetable(self.store.timetables.served()))
            if ids := [each.id for each in held.get("feed", ()) if "fewer of" in each.state]:
                sources("accept", ["feed"], ids, store=self.store.folder)

    def back_up(self):
        with self._at_work(), suppress(RoomcastError):
            backup.back_up(self.store, Database(self.store.folder), self.folder / "backup.zip")

    def restore(self):
        with self._at_work(), suppress(RoomcastError):
            backup.restore(self.folder / "backup.zip", self.store, Database(self.store.folder))
        self.follow()

    def start_afresh(self):
        with self._at_work():
            start_afresh(self.store.folder)
        self.follow()

    def put(self, name, start, end, **what):
        """Says whether the override was acknowledged."""
        with self._at_work(), suppress(RoomcastError, Problem):
            body = {"start": start, "end": end, **what}
            checked = overrides.checked_override(name, body, self.live.snapshot)
            overrides.put_override(overrides.as_sent_again(checked, self.live), "", self.live)
            return True
        return False

    def delete(self, name):
        with self._at_work(), suppress(RoomcastError):
            self.live.delete_override(name)
            return True
        return False

    def post(self, room, at, **values):
        self.post_all([{"room_id": room.id, "at": at.isoformat(), **values}])

    def post_all(self, readings):
        with self._at_work(), suppress(RoomcastError):
            take_readings(json.dumps({"counts": readings}).encode(), self.live)

    def room(self, room, at):
        snapshot = self.live.snapshot
        return room_forecast(snapshot.planner.directory.room(room.id), _seconds(at), snapshot)

    def zone(self, name, at):
        snapshot = self.live.snapshot
        return flat_total(name, snapshot.planner.directory.zone(name), _seconds(at), snapshot)

    def schedules(self, now):
        """For each zone, what `schedules push` would command in each minute of today."""
        found = plans(self.live.snapshot, _seconds(now), has_every_booking=True)
        return {plan.zone: [each.name for each in plan.days[now.date()]] for plan in found}

    def doubts(self, now):
        snapshot = self.live.snapshot
        rooms = list(snapshot.planner.timetable.rooms.values())
        return doubts_from(rooms, _seconds(now), 1, snapshot)

    @contextmanager
    def _at_work(self):
        """A full disk is a limit of 0 on the size of files."""
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (0 if self.disk_is_full else limits[0], limits[1])
        )
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def _seconds(clock):
    return int(clock.timestamp())
