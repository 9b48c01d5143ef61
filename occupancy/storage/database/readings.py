"""Sensors' readings in the database.

They travel as one text, not as rows: SQLite gives up the interpreter's lock at every row, and in a
busy worker it takes half a millisecond to come back. In that text a reading is one number, with
its moment in the high bits and its value in the low. Each sensor has a line of its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sql

from occupancy.sensors.readings import FOREVER, PEOPLE_KINDS, Kind, Series
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import MISTIMED, READINGS, STATE, distinct_rooms

_VALUES = 2**20
"""The values that the low bits can hold: more than any reading."""
_READINGS_A_WRITE = 50_000
"""A larger import is written in parts, so that the service's own writes get their turn."""

_Packed = dict[str, dict[str, list[int]]]
"""Readings of one kind, by room and sensor."""


class Readings:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def add(self, series: Iterable[Series]) -> int:
        """Store readings, and say how many were new. Of two for one moment, the larger stays."""
        stored = 0
        for batch in _batches(series):
            with self._connector.writing() as (connection, revision):
                for kind, sensors in batch.items():
                    upsert = self._upsert(READINGS[kind], sensors, revision)
                    stored += connection.execute(upsert).rowcount
        return stored

    def delete(
        self,
        room_ids: Sequence[str],
        kinds: Sequence[Kind],
        start: int,
        end: int,
        sensor: str | None = None,
    ) -> int:
        """Delete readings from `start` up to `end`, and say how many there were."""

        def chosen(table: sql.Table, at: sql.ColumnElement[int]) -> sql.Delete:
            own = table.delete().where(table.c.room_id.in_(room_ids), at.between(start, end - 1))
            return own if sensor is None else own.where(table.c.sensor == sensor)

        with self._connector.writing() as (connection, revision):
            connection.execute(STATE.update().values(removal_revision=revision))
            mistimed = chosen(MISTIMED, MISTIMED.c.at - MISTIMED.c.seconds_late)
            connection.execute(mistimed.where(MISTIMED.c.kind.in_(kinds)))
            tables = map(READINGS.__getitem__, kinds)
            return sum(connection.execute(chosen(each, each.c.at)).rowcount for each in tables)

    def room_ids(self, kind: Kind) -> list[str]:
        with self._connector.transaction() as connection:
            return [i for i in connection.scalars(distinct_rooms(READINGS[kind]).select()) if i]

    def total(self) -> int:
        """How many readings there are.

        They are counted room by room, since in SQLite one long read would keep writers waiting.
        """
        total = 0
        for kind, table in READINGS.items():
            for room_id in self.room_ids(kind):
                of_room = sql.select(sql.func.count()).where(table.c.room_id == room_id)
                with self._connector.transaction() as connection:
                    total += connection.execute(of_room).scalar_one()
        return total

    def highest(self, kind: Kind, start: int, end: int) -> dict[str, int]:
        """Each room's highest reading from `start` up to `end`."""
        table = READINGS[kind]
        rooms = distinct_rooms(table)
        peak = sql.select(sql.func.max(table.c["value"])).where(
            table.c.room_id == rooms.c.id, _during(table, start, end)
        )
        with self._connector.transaction() as connection:
            rows = connection.execute(sql.select(rooms.c.id, peak.scalar_subquery())).all()
        return {room_id: value for room_id, value in rows if value is not None}

    def of_room(self, room_id: str, kind: Kind, start: int = 0, end: int = FOREVER) -> list[Series]:
        """A series for each of a room's sensors of one kind."""
        table = READINGS[kind]
        query = sql.select(table.c.sensor, _packed(table)).group_by(table.c.sensor)
        query = query.where(table.c.room_id == room_id, _during(table, start, end))
        with self._connector.transaction() as connection:
            rows = connection.execute(query).all()
        return [_unpacked(room_id, kind, sensor, numbers) for sensor, numbers in rows]

    def of_sensor(self, kind: Kind, sensor: str) -> list[Series]:
        """The readings of every room's sensor of some name."""
        return self._of_all_rooms({kind: READINGS[kind].c.sensor == sensor})

    def since(self, revision: int) -> list[Series]:
        """The readings stored after a revision, of every kind but airflow."""
        return self._of_all_rooms({k: READINGS[k].c.revision > revision for k in PEOPLE_KINDS})

    def latest(self, seconds: int, until: int) -> list[Series]:
        """Each room's readings of a kind, from `seconds` before the last taken by `until`."""
        conditions = {}
        for kind in PEOPLE_KINDS:
            table = READINGS[kind]
            rooms, same = distinct_rooms(table), table.alias()
            newest = (
                sql.select(sql.func.max(same.c.at))
                .where(same.c.room_id == rooms.c.id, same.c.at <= until)
                .scalar_subquery()
            )
            is_recent = table.c.at >= sql.func.coalesce(newest, until) - seconds
            conditions[kind] = (table.c.room_id == rooms.c.id) & is_recent
        return self._of_all_rooms(conditions)

    def _of_all_rooms(self, conditions: Mapping[Kind, sql.ColumnElement[bool]]) -> list[Series]:
        found = []
        for kind, condition in conditions.items():
            table = READINGS[kind]
            # Grouped by the bare column, SQLite would read the whole table in the key's order.
            tab = sql.literal_column("'\t'", sql.Text)
            label = table.c.room_id + tab + table.c.sensor + tab
            rooms = sql.select((label + _packed(table)).label("line")).where(condition)
            lines = sql.func.aggregate_strings(rooms.group_by(label).subquery().c.line, "\n")
            with self._connector.transaction() as connection:
                text = connection.scalar(sql.select(lines)) or ""
            for line in text.splitlines():
                room_id, sensor, numbers = line.rsplit("\t", 2)
                found.append(_unpacked(room_id, kind, sensor, numbers))
        return found

    def _upsert(self, table: sql.Table, sensors: _Packed, revision: int) -> sql.Insert:
        """One statement that unpacks and stores readings. Of two for a moment, the larger stays."""
        is_sqlite, rooms = self._connector.is_sqlite, sql.literal(sensors, sql.JSON)
        elements = sql.func.json_each if is_sqlite else sql.func.json_array_elements_text
        room = sql.func.json_each(rooms).table_valued("key", "value")
        sensor = sql.func.json_each(room.c.value).table_valued("key", "value")
        reading = elements(sensor.c.value).table_valued("value")
        number = sql.cast(reading.c.value, sql.BigInteger)
        facts = number // _VALUES, number % _VALUES, sql.literal(revision)
        rows = (
            sql.select(room.c.key, sensor.c.key, *facts)
            .join_from(room, sensor, sql.true())
            .join(reading, sql.true())
            .where(number >= 0)  # SQLite needs a WHERE between a join and ON CONFLICT
        )
        columns = ["room_id", "sensor", "at", "value", "revision"]
        insert = self._connector.insert(table).from_select(columns, rows)
        return insert.on_conflict_do_update(
            index_elements=table.primary_key,
            set_={table.c[name]: insert.excluded[name] for name in ("value", "revision")},
            where=insert.excluded["value"] > table.c["value"],
        ).execution_options(preserve_rowcount=True)


def _during(table: sql.Table, start: int, end: int) -> sql.ColumnElement[bool]:
    return table.c.at.between(start, end - 1)


def _packed(table: sql.Table) -> sql.ColumnElement[Any]:
    number = table.c.at * _VALUES + table.c["value"]
    return sql.func.aggregate_strings(sql.cast(number, sql.Text), ",")


def _unpacked(room_id: str, kind: Kind, sensor: str, text: str) -> Series:
    at, values = np.divmod(np.fromstring(text, np.int64, sep=","), _VALUES)
    return Series.of(room_id, kind, at, values, sensor)


def _batches(series: Iterable[Series]) -> Iterator[dict[Kind, _Packed]]:
    """Split readings into writes. None has a sensor twice, which PostgreSQL refuses."""
    batch: dict[Kind, _Packed] = defaultdict(dict)
    size = 0
    for room_id, kind, at, values, sensor in series:
        numbers = at * _VALUES + values
        for first in range(0, len(numbers), _READINGS_A_WRITE):
            if size >= _READINGS_A_WRITE or sensor in batch[kind].get(room_id, ()):
                yield batch
                batch, size = defaultdict(dict), 0
            some = numbers[first : first + _READINGS_A_WRITE].tolist()
            batch[kind].setdefault(room_id, {})[sensor] = some
            size += len(some)
    if size:
        yield batch
