"""Reads every controller and query side by side, and stores each value soon after it comes."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from functools import partial
from math import isfinite
from types import ModuleType

from occupancy.bookings.timetable import Timetable
from occupancy.campus.directory import did_you_mean
from occupancy.campus.settings.bacnet import ControllerAddress, parse_point
from occupancy.campus.settings.sensors import Point
from occupancy.errors import BadInput, StorageError
from occupancy.sensors.readings import Reading, as_series, possible_values, sensor_name, whole_value
from occupancy.storage.database import Database
from occupancy.storage.store import Store
from occupancy.terminal import some_names
from occupancy.wording import counted
from training.inputs.collectors import prometheus
from training.inputs.collectors.point_value import PointValue
from training.inputs.outcome import OnOutcome, Outcome, sentence
from training.inputs.served import ServedTimetable

MARK = "collect"
"""The name under which readings that could not be stored put the rooms in doubt."""
_GATHER_SECONDS = 0.2
_MAX_SECONDS = 120
_AT_ONCE = 500
"""How many are read at once. Each takes a socket, and a process may often have only 1,024."""

_Read = Callable[[], AsyncIterator[list[PointValue]]]


class Collector:
    def __init__(self, store: Store, database: Database, report: OnOutcome) -> None:
        self._store, self._database, self._report = store, database, report
        self._served = ServedTimetable(store)
        self._reading: dict[str, asyncio.Task[set[str] | None]] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._unstored: dict[str, Reading] = {}
        """Each point's latest reading, until it is stored."""
        self._has_news = False

    async def once(self) -> None:
        if not _readers(self._served.latest()):
            raise BadInput(
                "The store's settings name nothing to collect. In campus.toml, give [points] their "
                "`bacnet`, or add [collectors.NAME], and pass it with --campus."
            )
        reading = asyncio.create_task(self._round(None))
        while not reading.done():
            await asyncio.wait([reading], timeout=_GATHER_SECONDS)
            await self._store_news()
        await reading
        await self._store_news()

    async def every(self, seconds: float) -> None:
        """Collect this often for ever. A controller that is still being read misses a round."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._keep_storing())
            while True:
                next_round = time.monotonic() + seconds
                try:
                    await self._round(seconds)
                except StorageError as error:
                    self._report(Outcome("the store", str(error), has_failed=True))
                await asyncio.sleep(next_round - time.monotonic())

    async def _round(self, timeout: float | None) -> None:
        timetable = self._served.latest()
        self._reading = {name: task for name, task in self._reading.items() if not task.done()}
        if not (readers := _readers(timetable)):
            self._report(Outcome("the store", "its settings name nothing to collect yet"))
            return
        for name in readers.keys() - self._reading.keys():
            self._reading[name] = asyncio.create_task(self._read(name, readers[name], timetable))
        await asyncio.wait(self._reading.values(), timeout=timeout)
        queries = [self._reading[name] for name in timetable.campus.collectors]
        if queries and all(each.done() and each.result() is not None for each in queries):
            self._report(_missing({n for q in queries for n in q.result() or ()}, timetable))

    async def _read(self, name: str, read: _Read, timetable: Timetable) -> set[str] | None:
        """Read a controller or a query. Gives the points that it named, or None if it failed."""
        named, faults = set(), []
        try:
            async with self._turns, asyncio.timeout(_MAX_SECONDS):
                async for values in read():
                    for value in values:
                        named.add(value.point)
                        if fault := value.fault or self._take(value, timetable):
                            faults.append(f"{value.point} {fault}.")
        except Exception as error:  # whatever one of them sends, the others are read
            self._report(Outcome(name, sentence(error), tuple(faults), has_failed=True))
            return None
        summary = f"read {len(named) - len(faults):,} of {counted(len(named), 'point')}"
        self._report(Outcome(name, summary, tuple(faults), needs_an_operator=bool(faults)))
        return named

    def _take(self, value: PointValue, timetable: Timetable) -> str:
        """Keep a value to be stored, or say why it is no reading."""
        point, number = timetable.campus.points[value.point], value.number
        if not (room := timetable.directory.sensed_place(point.place)):
            known = timetable.directory.zones() if point.zone else timetable.rooms
            place, what = point.room or point.zone, "zone" if point.zone else "room"
            like = did_you_mean(place, known).removesuffix("?")
            return f'is in "{place}", which is no {what}.{like}'.rstrip(".")
        impossible = f"reads {number:g}, which no working sensor of {point.kind} gives"
        if not isfinite(number):
            return impossible
        is_moving = point.kind == "motion" and number > 0
        kind, whole = whole_value(point.kind, 1 if is_moving else number)
        if whole not in possible_values(kind, room):
            return impossible
        name = sensor_name(value.point)
        self._unstored[name] = Reading(room.room_id, int(time.time()), whole, kind, 0, name)
        self._has_news = True
        return ""

    async def _keep_storing(self) -> None:
        while True:
            await asyncio.sleep(_GATHER_SECONDS)
            await self._store_news()

    async def _store_news(self) -> None:
        """Store what has been read. What cannot be is tried again with the next reading."""
        if self._has_news:
            taken, self._unstored, self._has_news = self._unstored, {}, False
            # In a thread, so that the replies still on their way do not time out meanwhile.
            if not await asyncio.to_thread(self._store_readings, taken):
                self._unstored = taken | self._unstored

    def _store_readings(self, readings: dict[str, Reading]) -> bool:
        """Store readings, and say whether that worked. Until it does, every room is in doubt."""
        marks = self._store.unstored
        try:
            with marks.marked_on_failure([MARK]):
                self._database.open()
                self._database.readings.add(as_series(readings.values()))
            marks.clear({MARK}.intersection(marks.names()))
        except StorageError as error:
            self._report(Outcome("the database", str(error), has_failed=True))
            return False
        self._report(Outcome("the database", "the readings are stored"))
        return True


def _readers(timetable: Timetable) -> dict[str, _Read]:
    """How to read each collector and each controller, by its name."""
    campus = timetable.campus
    controllers: dict[ControllerAddress, dict[str, Point]] = defaultdict(dict)
    for name, point in campus.points.items():
        if point.bacnet:
            controllers[parse_point(point.bacnet).controller][name] = point
    others = {name: point for name, point in campus.points.items() if not point.bacnet}
    readers: dict[str, _Read] = {
        name: partial(prometheus.read_points, collector, others)
        for name, collector in campus.collectors.items()
    }
    for address, points in controllers.items():
        read = partial(bacnet_reader().read_points, address, points)
        readers[f"{address.device}@{address.place}"] = read
    return readers


def bacnet_reader() -> ModuleType:
    try:
        from training.inputs.collectors import bacnet
    except ImportError:
        raise BadInput("BACnet points need Roomcast's `bacnet` extra. Install it.") from None
    return bacnet


def _missing(named: set[str], timetable: Timetable) -> Outcome:
    """The outcome for points that no query names. Files may give those of other kinds."""
    points = timetable.campus.points
    kinds = {points[name].kind for name in named if name in points}
    missing = [
        name
        for name, point in points.items()
        if not (point.bacnet or name in named) and (point.kind in kinds or not kinds)
    ]
    if named and not missing:
        return Outcome("the queries", "each of their points has a series")
    summary = f"no series names {some_names(missing) or 'a point'}. See `roomcast collect --list`"
    return Outcome("the queries", summary, needs_an_operator=True)
