"""Sensors' readings in the database.

They travel as one text, not as rows: SQLite gives up the interpreter's lock at every row, and in a
busy worker it takes half a millisecond to come back. In that text a reading is one number, with
its moment in the high bits and its value in the low.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sql

from occupancy.sensors.readings import FOREVER, KINDS, Kind, Series
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import MISTIMED, READINGS, STATE, distinct_rooms

_VALUES = 2**20
"""Above any headcount or CO2 reading."""
_READINGS_A_WRITE = 50_000
"""A larger import is written in parts, so that the service's own writes get their turn."""


class Readings:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def add(self, series: Iterable[Series]) -> int:
        """Store readings, and say how many were new. Of two for one moment, the larger stays."""
        stored = 0
        for batch in _batches(series):
            with self._connector.writing() as (connection, revision):
                for kind, rooms in batch.items():
                    upsert = self._upsert(READINGS[kind], rooms, revision)
                    stored += connection.execute(upsert).rowcount
        return stored

    def delete(self, room_ids: Sequence[str], kinds: Sequence[Kind], start: int, end: int) -> int:
        """Delete readings from `start` up to `end`, and say how many there were."""
        with self._connector.writing() as (connection, revision):
            connection.execute(STATE.update().values(removal_revision=revision))
            dated = (MISTIMED.c.at - MISTIMED.c.seconds_late).between(start, end - 1)
            sensors = MISTIMED.c.room_id.in_(room_ids), MISTIMED.c.kind.in_(kinds)
            connection.execute(MISTIMED.delete().where(*sensors, dated))
            return sum(
                connection.execute(
                    table.delete().where(table.c.room_id.in_(room_ids), _during(table, start, end))
                ).rowcount
                for table in map(READINGS.__getitem__, kinds)
            )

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

    def series(self, room_id: str, kind: Kind, start: int = 0, end: int = FOREVER) -> Series:
        table = READINGS[kind]
        query = sql.select(_packed(table)).where(
            table.c.room_id == room_id, _during(table, start, end)
        )
        with self._connector.transaction() as connection:
            return _unpacked(room_id, kind, connection.scalar(query) or "")

    def since(self, revision: int) -> list[Series]:
        """What was stored after a revision."""
        return self._of_all_rooms({k: READINGS[k].c.revision > revision for k in KINDS})

    def latest(self, seconds: int, until: int) -> list[Series]:
        """Each sensor's readings from `seconds` before the newest that it took by `until`."""
        conditions = {}
        for kind, table in READINGS.items():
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
            label = table.c.room_id + sql.literal_column("' '", sql.Text)
            rooms = sql.select((label + _packed(table)).label("line")).where(condition)
            lines = sql.func.aggregate_strings(rooms.group_by(label).subquery().c.line, "\n")
            with self._connector.transaction() as connection:
                text = connection.scalar(sql.select(lines)) or ""
            for line in text.splitlines():
                room_id, numbers = line.rsplit(" ", 1)
                found.append(_unpacked(room_id, kind, numbers))
        return found

    def _upsert(self, table: sql.Table, rooms: dict[str, list[int]], revision: int) -> sql.Insert:
        is_sqlite = self._connector.is_sqlite
        elements = sql.func.json_each if is_sqlite else sql.func.json_array_elements_text
        room = sql.func.json_each(sql.literal(rooms, sql.JSON)).table_valued("key", "value")
        reading = elements(room.c.value).table_valued("value")
        number = sql.cast(reading.c.value, sql.BigInteger)
        rows = (
            sql.select(room.c.key, number // _VALUES, number % _VALUES, sql.literal(revision))
            .join_from(room, reading, sql.true())
            .where(number >= 0)  # SQLite needs a WHERE between a join and ON CONFLICT
        )
        columns = ["room_id", "at", "value", "revision"]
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


def _unpacked(room_id: str, kind: Kind, text: str) -> Series:
    at, values = np.divmod(np.fromstring(text, np.int64, sep=","), _VALUES)
    return Series.of(room_id, kind, at, values)


def _batches(series: Iterable[Series]) -> Iterator[dict[Kind, dict[str, list[int]]]]:
    """Packed readings by kind and room. No batch has a sensor twice, which PostgreSQL refuses."""
    batch: dict[Kind, dict[str, list[int]]] = defaultdict(dict)
    size = 0
    for room_id, kind, at, values in series:
        numbers = at * _VALUES + values
        for first in range(0, len(numbers), _READINGS_A_WRITE):
            if size >= _READINGS_A_WRITE or room_id in batch[kind]:
                yield batch
                batch, size = defaultdict(dict), 0
            batch[kind][room_id] = numbers[first : first + _READINGS_A_WRITE].tolist()
            size += len(batch[kind][room_id])
    if size:
        yield batch
