"""Keeps one process's snapshot in step with the store and the database.

A new part is loaded whole before it is swapped in. One that fails to load leaves the old in place.
"""

import datetime as dt
import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Generic, TypeVar

from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.campus.moments import ONE_DAY
from occupancy.errors import StorageError
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, index_overrides
from occupancy.model.fitted import Model
from occupancy.sensors.readings import Count
from occupancy.storage.database import Database, Revision
from occupancy.storage.store import Store
from occupancy.storage.versions import Manifest, Versions
from service.logs import log
from service.settings import Settings

POLL_SECONDS = 0.25
COUNTS_HELD_SECONDS = 3600
"""How far behind a room's newest count the others stay in memory."""
PARTS = ("model", "timetable", "database")

Thing = TypeVar("Thing")


@dataclass(frozen=True)
class Loaded(Generic[Thing]):
    version: int
    manifest: Manifest
    thing: Thing


class LiveState:
    def __init__(self, store: Store, database: Database) -> None:
        self.store, self.database = store, database
        self.model: Loaded[Model] | None = None
        self.timetable: Loaded[Timetable] | None = None
        self.overrides: dict[str, Override] = {}
        self.troubles: dict[str, str] = {}
        """For each of `PARTS` that cannot be followed just now, the reason."""
        self.snapshot = Snapshot(Planner(Timetable(), _no_model(Timetable())), events_known=False)
        self._revision: Revision | None = None
        self._swapping, self._reading = threading.Lock(), threading.Lock()
        self._unplanned: Iterator[tuple[dt.date, str]] = iter(())
        self._planned_on: dt.date | None = None

    @property
    def ready(self) -> bool:
        return bool(self.snapshot.model_version)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Load, then follow. Each source has a thread, so a stalled one delays no other."""
        self.follow_store()
        self.follow_database()
        stop = threading.Event()

        def repeat(*steps: Callable[[], None]) -> None:
            while not stop.wait(POLL_SECONDS):
                for step in steps:
                    step()

        for steps in ((self.follow_store, self._plan_ahead), (self.follow_database,)):
            threading.Thread(target=repeat, args=steps, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def follow_store(self) -> None:
        model, timetable = self.model, self.timetable
        with self._watching("timetable"):
            timetable = _current(self.store.timetables, self.store.timetable, timetable)
        with self._watching("model"):
            model = _current(self.store.models, self.store.model, model)
        model = model or self._earlier_model()
        if timetable is None or (model is self.model and timetable is self.timetable):
            return
        planner = Planner(timetable.thing, model.thing if model else _no_model(timetable.thing))
        with self._swapping:
            self.model, self.timetable, self._planned_on = model, timetable, None
            self.snapshot = replace(
                self.snapshot,
                planner=planner,
                model_version=str(model.version) if model else "",
                overrides=index_overrides(self.overrides.values(), planner.directory),
            )
        log("promoted", model_version=self.snapshot.model_version, timetable=timetable.version)

    def follow_database(self) -> None:
        with self._reading, self._watching("database"):
            seen = self._revision
            if seen is None:
                self.database.set_up()
            revision = self.database.revision()
            if revision == seen:
                return
            overrides = self.overrides
            if seen is None or revision.of_overrides != seen.of_overrides:
                overrides = {override.id: override for override in self.database.overrides()}
            if seen is None or revision.latest < seen.latest:  # going back: a restored backup
                counts = _merged({}, self.database.last_counts(COUNTS_HELD_SECONDS))
            else:
                counts = _merged(self.snapshot.counts, self.database.counts_since(seen.latest))
            with self._swapping:
                index = self.snapshot.overrides
                if overrides is not self.overrides:
                    index = index_overrides(overrides.values(), self.snapshot.planner.directory)
                self.overrides, self._revision = overrides, revision
                self.snapshot = replace(
                    self.snapshot, overrides=index, counts=counts, events_known=True
                )

    def _earlier_model(self) -> Loaded[Model] | None:
        """For a process that starts on a damaged version: the last served one that is whole."""
        with suppress(StorageError):
            for version in reversed(self.store.models.promoted()[:-1]):
                with suppress(StorageError):
                    manifest = self.store.models.manifest(version)
                    return Loaded(version, manifest, self.store.model(version))
        return None

    def _plan_ahead(self) -> None:
        """Work out today's and tomorrow's plans before they are asked for, a little at a time."""
        planner = self.snapshot.planner
        today = dt.datetime.now(planner.campus.zone).date()
        if today != self._planned_on:
            self._planned_on = today
            self._unplanned = product((today, today + ONE_DAY), planner.timetable.rooms)
        pause = time.monotonic() + POLL_SECONDS / 2
        for day, room_id in self._unplanned:
            with suppress(Exception):  # whoever asks for this plan meets the fault, and logs it
                planner.day(room_id, day)
            if time.monotonic() > pause:
                break

    @contextmanager
    def _watching(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.troubles.get(part) != str(error):
                log(f"{part}_unavailable", logging.ERROR, reason=str(error))
            self.troubles[part] = str(error)
        else:
            if self.troubles.pop(part, None) is not None:
                log(f"{part}_recovered")


def new_state(settings: Settings) -> LiveState:
    database = Database(settings.store, settings.database_url.get_secret_value())
    return LiveState(Store(settings.store), database)


def _no_model(timetable: Timetable) -> Model:
    return Model(timetable.campus.quantile)


def _current(
    versions: Versions, load: Callable[[int], Thing], held: Loaded[Thing] | None
) -> Loaded[Thing]:
    """The served version. Manifests are compared too, since a rebuilt store reuses numbers."""
    version = versions.served()
    if version is None:
        raise StorageError(f"No {versions.kind} is stored. Run `roomcast fit` on this store.")
    manifest = versions.manifest(version)
    if held and (held.version, held.manifest) == (version, manifest):
        return held
    return Loaded(version, manifest, load(version))


def _merged(
    held: Mapping[str, Sequence[Count]], fresh: Iterable[Count]
) -> dict[str, Sequence[Count]]:
    rooms = defaultdict(list)
    for count in fresh:
        rooms[count.room_id].append(count)
    merged = dict(held)
    for room_id, counts in rooms.items():
        counts = sorted([*held.get(room_id, ()), *counts])
        merged[room_id] = [c for c in counts if c.at >= counts[-1].at - COUNTS_HELD_SECONDS]
    return merged
