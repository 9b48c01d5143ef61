"""Counted meetings in the database. Times are on the campus's clock."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from occupancy.meeting import Meeting
from occupancy.sensors.readings import CountedMeeting
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import MEETINGS

_MEETING = TypeAdapter(Meeting)


class CountedMeetings:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def add(self, counted: Iterable[CountedMeeting]) -> None:
        """Store counts. Of a sensor's two for a meeting, the larger stays, or else the later."""
        ordered = sorted(counted, key=lambda each: each.headcount)
        largest = {
            (row["room_id"], row["starts"], row["sensor"]): row for row in map(_row, ordered)
        }
        if not largest:
            return
        with self._connector.writing() as (connection, revision):
            insert = self._connector.insert(MEETINGS).values(revision=revision)
            upsert = insert.on_conflict_do_update(
                index_elements=MEETINGS.primary_key,
                set_={name: insert.excluded[name] for name in ("headcount", "facts", "revision")},
                where=insert.excluded.headcount >= MEETINGS.c.headcount,
            )
            connection.execute(upsert, list(largest.values()))

    def room_ids(self) -> list[str]:
        with self._connector.transaction() as connection:
            return list(connection.scalars(sql.select(MEETINGS.c.room_id).distinct()))

    def between(
        self,
        start: dt.datetime = dt.datetime.min,
        end: dt.datetime = dt.datetime.max,
        room_ids: Sequence[str] | None = None,
    ) -> list[CountedMeeting]:
        query = sql.select(*MEETINGS.c["facts", "headcount", "sensor"]).where(_starting(start, end))
        if room_ids is not None:
            query = query.where(MEETINGS.c.room_id.in_(room_ids))
        with self._connector.transaction() as connection:
            rows = connection.execute(query.order_by(*MEETINGS.c["starts", "room_id"])).all()
        return [CountedMeeting(_MEETING.validate_python(row[0]), *row[1:]) for row in rows]

    def delete(
        self,
        room_ids: Sequence[str],
        start: dt.datetime,
        end: dt.datetime,
        sensor: str | None = None,
    ) -> int:
        doomed = MEETINGS.delete().where(MEETINGS.c.room_id.in_(room_ids), _starting(start, end))
        if sensor is not None:
            doomed = doomed.where(MEETINGS.c.sensor == sensor)
        with self._connector.writing() as (connection, _):
            return connection.execute(doomed).rowcount


def _starting(start: dt.datetime, end: dt.datetime) -> sql.ColumnElement[bool]:
    return (MEETINGS.c.starts >= start) & (MEETINGS.c.starts < end)


def _row(counted: CountedMeeting) -> dict[str, Any]:
    meeting, defaults = counted.meeting, Meeting._field_defaults
    known = {
        name: value
        for name, value in meeting._asdict().items()
        if name not in defaults or value != defaults[name]
    }
    return {
        "room_id": meeting.room_id,
        "starts": counted.starts,
        "sensor": counted.sensor,
        "headcount": counted.headcount,
        "facts": to_jsonable_python(known),
    }
