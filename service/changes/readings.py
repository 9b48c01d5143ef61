"""Takes in a batch of readings, over any interface. The good ones are stored despite any bad."""

import logging
from typing import NamedTuple

from pydantic import TypeAdapter

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from occupancy.names import ZONE
from occupancy.sensors.mistimed import as_arrived, clock_complaint
from occupancy.sensors.readings import (
    AIRFLOW,
    CLOCK_SKEW_SECONDS,
    GIVEN_KINDS,
    MAX_CFM,
    MAX_CO2_PPM,
    MIN_CO2_PPM,
    GivenKind,
    Kind,
    Reading,
    possible_values,
    sensor_name,
    whole_value,
)
from service.changes import reading_schemas as schemas
from service.logs import log
from service.monitoring.metrics import count_shortfalls
from service.requests import fields
from service.requests.bodies import decode_json, validated
from service.requests.problems import MAX_ERRORS, FieldError, invalid, unknown
from service.state.live import LiveState

_BATCH = TypeAdapter(schemas.Readings)
_EARLIEST = 2 * 365 * SECONDS_A_DAY


class Refusal(NamedTuple):
    field: str
    message: str


class Intake(NamedTuple):
    """What came of a batch."""

    readings: list[Reading]
    """The good ones."""
    accepted: int
    """How many of the batch's items gave a good reading."""
    refused: list[Refusal]
    """The first few errors."""
    mistimed: list[Reading]
    """Those whose time is off, each under the time of its arrival."""

    @property
    def errors(self) -> list[FieldError]:
        return [FieldError(field=field, message=message) for field, message in self.refused]


def take_readings(content: bytes, live: LiveState) -> Intake:
    """Check a JSON body's readings, and store the good ones. It blocks until they are on disk."""
    return take_batch(validated(_BATCH, decode_json(content)), live, int(live.clock()))


def take_batch(batch: schemas.Readings, live: LiveState, now: int) -> Intake:
    """Check a batch's readings and, unless it is a dry run, store the good ones."""
    snapshot = live.snapshot
    checker = _BatchChecker(snapshot.planner, now)
    items = [checker.item(index, item) for index, item in enumerate(batch["counts"])]
    readings = [reading for item in items for reading in item]
    of_people = (each for each in (*readings, *checker.misdated) if each.kind != AIRFLOW)
    mistimed = as_arrived(of_people, snapshot.counts, now)
    if (readings or mistimed) and not batch.get("dry_run"):
        _report_clocks(mistimed, snapshot)
        live.add_readings(readings, mistimed)
        headcounts = [reading for reading in readings if reading.kind == "headcount"]
        count_shortfalls(headcounts, snapshot, now)
    return Intake(readings, sum(map(bool, items)), checker.refused[:MAX_ERRORS], mistimed)


def _report_clocks(mistimed: list[Reading], snapshot: Snapshot) -> None:
    """Log each room once, for as long as its readings keep coming at the wrong time."""
    for reading in mistimed:
        if not any(each.seconds_late for each in snapshot.counts.get(reading.room_id, ())):
            facts = {"room_id": reading.room_id, "reason": clock_complaint(reading)}
            log("sensor_clock", logging.WARNING, **facts)


class _BatchChecker:
    """Checks readings against the rooms and the clock, and collects the refusals."""

    def __init__(self, planner: Planner, now: int) -> None:
        self._planner, self._latest = planner, now + CLOCK_SKEW_SECONDS
        self.refused: list[Refusal] = []
        self.misdated: list[Reading] = []

    def item(self, index: int, item: schemas.Reading) -> list[Reading]:
        """The good readings in one item of a batch: one for each kind that it gives."""
        given: dict[GivenKind, float] = {
            kind: value for kind in GIVEN_KINDS if (value := item.get(kind)) is not None
        }
        place = f"counts[{index}]"
        if isinstance(item, schemas.Faulty):
            self._refuse_fields(index, item)
        elif not given:
            self._refuse(f"{place}.headcount", f"Give one or more of {', '.join(GIVEN_KINDS)}.")
        if not given:
            return []
        room, at = self._room(place, item), self._moment(place, item)
        if room is None or at is None:
            return []
        named = item.get("sensor") or self._planner.timetable.merged_room(item.get("room_id") or "")
        readings, sensor = [], sensor_name(named)
        for field, number in given.items():
            kind, value = whole_value(field, number)
            if kind != AIRFLOW and room.room_id.startswith(ZONE):
                self._refuse(f"{place}.{field}", "A zone has only airflow. Name the room.")
            elif value in possible_values(kind, room):
                readings.append(Reading(room.room_id, at, value, kind, 0, sensor))
            else:
                self._refuse(f"{place}.{field}", _why_impossible(kind, room))
        if _EARLIEST <= at <= self._latest:
            return readings
        when = "in the future" if at > self._latest else "before 1972"
        self._refuse(f"{place}.at", f"It is {when}. Check the sensor's clock and time zone.")
        self.misdated += readings
        return []

    def _room(self, place: str, item: schemas.Reading) -> Room | None:
        directory, room_id, zone = self._planner.directory, item.get("room_id"), item.get("zone")
        if bool(room_id) == bool(zone):
            self._refuse(f"{place}.room_id", "Give `room_id`; or for airflow, `zone` instead.")
            return None
        room = directory.sensed_place(room_id or f"{ZONE}{zone}")
        if room is None and len(self.refused) < MAX_ERRORS:  # looking for like names is slow
            if zone:
                self._refuse(f"{place}.zone", unknown("zone", zone, directory.zones()))
            else:
                rooms = self._planner.timetable.rooms
                self._refuse(f"{place}.room_id", unknown("room", room_id or "", rooms))
        return room

    def _moment(self, place: str, item: schemas.Reading) -> int | None:
        try:
            return fields.moment(item["at"], self._planner.campus.zone)
        except ValueError as error:
            self._refuse(f"{place}.at", str(error))
            return None

    def _refuse_fields(self, index: int, item: schemas.Faulty) -> None:
        if len(self.refused) < MAX_ERRORS:
            placed = [error | {"loc": ("counts", index, *error["loc"])} for error in item.errors]
            for error in invalid(placed, schemas.Reading.__annotations__).errors:
                self._refuse(error["field"], error["message"])

    def _refuse(self, field: str, message: str) -> None:
        self.refused.append(Refusal(field, message))


def _why_impossible(kind: Kind, room: Room) -> str:
    if kind == AIRFLOW:
        return f"No air handler moves over {MAX_CFM:,} cfm. Check the sensor and its unit."
    if kind == "co2_ppm":
        return (
            f"A working sensor reads {MIN_CO2_PPM} to {MAX_CO2_PPM:,} ppm. Check it and its unit."
        )
    return f"The room has {room.room_capacity} seats. Check the sensor."
