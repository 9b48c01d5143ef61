"""Keeps one process's snapshot in step with the store and the database."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, index_overrides
from occupancy.model.fitted import Model
from occupancy.sensors.readings import AIRFLOW, Reading, as_series
from occupancy.storage.database import Database
from occupancy.storage.database.marker import DatabaseLost
from occupancy.storage.store import Store
from service.logs import log, log_fault
from service.settings import Settings
from service.state.database_reader import DatabaseReader, News
from service.state.outage import Outage
from service.state.planning_ahead import PlanningAhead, plan_present
from service.state.presence_judge import PresenceJudge
from service.state.recorder import Recorder
from service.state.snapshot_updates import under_present_ids, with_overrides_changed, with_readings
from service.state.store_reader import Loaded, StoreReader
from service.state.stuck_sensors import stuck_co2
from service.state.troubles import Troubles
from service.state.unstored_readings import UnstoredReadings

POLL_SECONDS = 0.25
_STORE_POLL_SECONDS = 0.1
"""Shorter, since a large timetable takes over half a second to load and plan."""
_WAIT_SECONDS = 3
_EXPIRE_SECONDS = 3600
_JUDGING_SECONDS = 0.05
_GC_THRESHOLDS = 5000, 5, 2000
"""A collection stops every request. So young ones are kept small, and full ones rare."""

_DATABASE_UNREAD = Doubt(
    "database_unavailable", "The service's log has the reason, under database_unavailable."
)

_unfitted = cache(Model)
"""The same object each time, so that one planner can follow another."""

Clock = Callable[[], float]


class LiveState:
    """Follows the store and the database. Requests read `snapshot`, which is replaced whole."""

    def __init__(self, store: Store, database: Database, clock: Clock = time.time) -> None:
        self.store, self.database, self.clock = store, database, clock
        self.model: Loaded[Model] | None = None
        self.timetable: Loaded[Timetable] | None = None
        self.troubles = Troubles()
        self.snapshot = Snapshot(_planner(Timetable(), None), faults=(_DATABASE_UNREAD,))
        self.overrides: dict[str, Override] = {}
        self._store_reader = StoreReader(store, self.troubles)
        self._database_reader = DatabaseReader(database)
        self._presence_judge = PresenceJudge(database)
        self._planning = PlanningAhead()
        self._recorder = Recorder(database.record)
        self._expired_at, self._stalled_until = 0, 0.0
        self._outage = Outage()
        self._unstored = UnstoredReadings()
        self._swapping, self._reading = threading.Lock(), threading.Lock()

    @property
    def ready(self) -> bool:
        """Whether a timetable is loaded, and its model if the store has one."""
        return bool(self.timetable and (self.model or "model" not in self.troubles))

    @property
    def knows_database(self) -> bool:
        """False while the database is unread or lost: any room may then hold a booking."""
        return all(each.warning != _DATABASE_UNREAD.warning for each in self.snapshot.faults)

    @contextmanager
    def running(self, *chores: tuple[Callable[[], None], float]) -> Iterator[None]:
        """Load, then follow. Each job has a thread, so a stalled one delays no other.

        So has each of `chores`, which comes with the seconds between its runs.
        """
        stop = threading.Event()
        gc.set_threshold(*_GC_THRESHOLDS)
        self.follow_store()
        _in_thread(self.follow_database).join(_WAIT_SECONDS)
        self._follow_answers()
        of_the_store = self.follow_store, self._plan_ahead, self._watch_outage
        _in_thread(partial(_repeat, stop, *of_the_store, seconds=_STORE_POLL_SECONDS))
        _in_thread(_repeat, stop, self.follow_database)
        _in_thread(_repeat, stop, self._follow_unstored, self._follow_answers)
        _in_thread(_repeat, stop, self._write_record_if_due)
        for chore, seconds in chores:
            _in_thread(partial(_repeat, stop, chore, seconds=seconds))
        try:
            yield
        finally:
            stop.set()
            _in_thread(self.write_record).join(_WAIT_SECONDS)
            self.database.close()

    def follow_store(self) -> None:
        """Take up a newly served timetable or model, if there is one."""
        (timetable, doubts), model = self._store_reader.timetable(), self._store_reader.model()
        if timetable and (model is not self.model or timetable is not self.timetable):
            self._serve(timetable, model, doubts)
        with self._swapping:
            if (faults := self._with_store_faults(doubts)) != self.snapshot.faults:
                self.snapshot = replace(self.snapshot, faults=faults)

    def _with_store_faults(self, doubts: Iterable[Doubt]) -> tuple[Doubt, ...]:
        return (
            *doubts,
            *(d for d in self.snapshot.faults if d.warning == _DATABASE_UNREAD.warning),
        )

    def _with_database_faults(self, *doubts: Doubt) -> tuple[Doubt, ...]:
        return (
            *(d for d in self.snapshot.faults if d.warning != _DATABASE_UNREAD.warning),
            *doubts,
        )

    def _serve(
        self, timetable: Loaded[Timetable], model: Loaded[Model] | None, doubts: Iterable[Doubt]
    ) -> None:
        planner = _planner(timetable.content, model)
        plan_present(planner, self.snapshot.planner, int(self.clock()))
        is_new_version = model is not self.model or (
            self.timetable is None or timetable.manifest is not self.timetable.manifest
        )
        with self._swapping:
            self.snapshot = replace(
                self.snapshot,
                planner=planner,
                model_version=str(model.version) if model else "",
                overrides=index_overrides(self.overrides.values(), planner.directory),
                counts=under_present_ids(self.snapshot.counts, planner.directory),
                faults=self._with_store_faults(doubts),
            )
            self.model, self.timetable = model, timetable
        if is_new_version:
            log("promoted", model_version=self.snapshot.model_version, timetable=timetable.version)

    def follow_database(self, judging_seconds: float = _JUDGING_SECONDS) -> None:
        """Take up new overrides and readings, unless a read that is under way has stalled.

        Then spend up to `judging_seconds` on the sensors that wait for a verdict.
        """
        if not self._reading.acquire(timeout=_WAIT_SECONDS):
            return
        try:
            with self.troubles.watching("database"):
                self._read_database()
                self._judge_presence(judging_seconds)
        finally:
            self._reading.release()
        self._watch_outage()

    def write_record(self) -> None:
        """Bring the record up to this second, if this is the process that writes it."""
        self._follow_answers()
        if self.knows_database:
            with self.troubles.watching("record"):
                self._recorder.write(int(self.clock()))

    def stored_overrides(self) -> Mapping[str, Override]:
        """Every override by id, including any that another worker has only just stored."""
        if "database" not in self.troubles:
            self.follow_database()
        self._check_database()
        return self.overrides

    def put_override(self, override: Override) -> None:
        with self.changing_database():
            self.database.overrides.put(override)

    def delete_override(self, override_id: str, author: str = "") -> bool:
        """Delete an override, and say whether there was one."""
        with self.changing_database():
            return self.database.overrides.delete(override_id, int(self.clock()), author)

    def add_readings(self, readings: Sequence[Reading], mistimed: Sequence[Reading]) -> None:
        """Store readings. A `StorageError` means that they raise the air, but are not kept."""
        began = time.monotonic()
        try:
            if reason := self.troubles.get("database"):  # waiting for it would delay the air
                raise StorageError(reason)
            if began < self._stalled_until:
                raise StorageError("The database has just kept a write waiting, and refused it.")
            with self.changing_database():
                self.database.readings.add(as_series(readings))
                self.database.mistimed.add(mistimed)
        except StorageError:
            if (waited := time.monotonic() - began) > _WAIT_SECONDS:
                self._stalled_until = time.monotonic() + 2 * waited
            of_people = [each for each in (*readings, *mistimed) if each.kind != AIRFLOW]
            self._unstored.add(of_people)
            self._hold(of_people)
            raise

    def checked_database(self) -> Database:
        """The database, once it is known to be the store's own. Otherwise a `StorageError`."""
        if not self.knows_database:
            self.follow_database()
            self._check_database()
        return self.database

    @contextmanager
    def changing_database(self) -> Iterator[None]:
        """Wrap a write: check the database first, and serve the change straight after."""
        self.checked_database()
        yield
        self.follow_database()

    def _check_database(self) -> None:
        if not self.knows_database:
            reason = self.troubles.get("database", "The database has not been read yet.")
            raise StorageError(reason)

    def _read_database(self) -> None:
        now = self.clock()
        try:
            with self._outage.reading(now), self._database_reader.news(now) as news:
                if any(news) or not self.knows_database:
                    with self._swapping:
                        self._apply_news(news, now)
        except DatabaseLost as error:
            self._mark_database_unknown(_DATABASE_UNREAD._replace(evidence=str(error)))
            raise
        self._presence_judge.note(news.readings, self.snapshot)
        self._look_for_stuck_sensors(news)

    def _judge_presence(self, seconds: float) -> None:
        if judged := self._presence_judge.work(self.snapshot, self.clock(), seconds):
            with self._swapping:
                presence = {**self.snapshot.presence, **judged}
                self.snapshot = replace(self.snapshot, presence=presence)

    def _look_for_stuck_sensors(self, news: News) -> None:
        known = frozenset() if news.has_all_readings else self.snapshot.stuck_co2
        stuck = stuck_co2(known, news.readings, self.snapshot, self.database)
        if stuck != self.snapshot.stuck_co2:
            for room_id in stuck - self.snapshot.stuck_co2:
                log("co2_stuck", logging.WARNING, room_id=room_id)
            with self._swapping:
                self.snapshot = replace(self.snapshot, stuck_co2=stuck)

    def _apply_news(self, news: News, now: float) -> None:
        """Replace the snapshot by one that has the news in it."""
        directory = self.snapshot.planner.directory
        overrides, index = self.overrides, self.snapshot.overrides
        if news.has_all_overrides:
            overrides, index = {}, {}
        if news.overrides:
            standing = overrides.copy()
            gone = [standing.pop(each) for each in news.overrides if each in standing]
            new = list(filter(None, news.overrides.values()))
            standing.update((override.id, override) for override in new)
            overrides, index = standing, with_overrides_changed(index, gone, new, directory)
        held = {} if news.has_all_readings else self.snapshot.counts
        others = [*news.mistimed, *(self._unstored.all() if news.has_all_readings else ())]
        counts = with_readings(held, news.readings, others, directory, now)
        self.overrides, faults = overrides, self._with_database_faults()
        presence = self.snapshot.presence
        if news.has_all_readings:  # what proved a sensor may have been deleted
            presence = {room_id: each._replace(until=0) for room_id, each in presence.items()}
        self.snapshot = replace(
            self.snapshot, overrides=index, counts=counts, faults=faults, presence=presence
        )

    def _follow_unstored(self) -> None:
        if readings := self._unstored.exchange(self.clock()):
            self._hold(readings)

    def _hold(self, readings: Iterable[Reading]) -> None:
        """Serve readings that are not in the database."""
        with self._swapping:
            held, directory = self.snapshot.counts, self.snapshot.planner.directory
            counts = with_readings(held, (), readings, directory, self.clock())
            self.snapshot = replace(self.snapshot, counts=counts)

    def _watch_outage(self) -> None:
        """Put every room in doubt once the database has gone unread for too long.

        This also runs outside the reading thread, since a read can hang without failing.
        """
        if self._outage.is_too_long(self.clock()):
            if "database" not in self.troubles:
                self.troubles.report("database", "The database does not answer.")
            if self.knows_database:
                self._mark_database_unknown(_DATABASE_UNREAD)

    def _mark_database_unknown(self, doubt: Doubt) -> None:
        with self._swapping:
            if (faults := self._with_database_faults(doubt)) != self.snapshot.faults:
                self.snapshot = replace(self.snapshot, faults=faults)

    def _follow_answers(self) -> None:
        if self.timetable:
            self._recorder.follow(lambda: (self.snapshot, int(self.clock())))

    def _write_record_if_due(self) -> None:
        now = int(self.clock())
        if self.knows_database and self._recorder.is_due(now):
            with self.troubles.watching("record"):
                self._recorder.write(now)
                if abs(now - self._expired_at) >= _EXPIRE_SECONDS and not self.database.expire(now):
                    self._expired_at = now

    def _plan_ahead(self) -> None:
        self._planning.work(self.snapshot.planner, self.clock(), _STORE_POLL_SECONDS / 4)


def new_state(settings: Settings, clock: Clock = time.time) -> LiveState:
    return LiveState(Store(settings.store), Database.of(settings.store, settings), clock)


def _planner(timetable: Timetable, model: Loaded[Model] | None) -> Planner:
    return Planner(timetable, model.content if model else _unfitted(timetable.campus.quantile))


def _repeat(
    stop: threading.Event, *steps: Callable[[], None], seconds: float = POLL_SECONDS
) -> None:
    """Run the steps every poll. One that fails is tried again, and logged once until it works."""
    failing = set()
    while not stop.wait(seconds):
        for step in steps:
            try:
                step()
            except Exception:
                if step not in failing:
                    log_fault("background_step_failed", step=step.__name__)
                failing.add(step)
            else:
                failing.discard(step)


def _in_thread(job: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=job, args=arguments, daemon=True)
    thread.start()
    return thread
