"""The record of what was served, in the database. It is only ever added to.

Spans say when a service was recording, and never overlap. A change lasts until the room's next,
or until its span ends.
"""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sql

from occupancy.sensors.readings import FOREVER
from occupancy.sensors.record import AnswerChange, RecordedSpan, Served, ServedAnswer, Timeline
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import SERVED, SPANS, distinct_rooms

_SELECT_SPANS = sql.select(SPANS.c.start, SPANS.c.end)


class Record:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def last_span(self, before: int) -> RecordedSpan | None:
        """The last span to start before a moment. One from a fast clock is thus passed over."""
        with self._connector.transaction() as connection:
            return _last_span(connection, before)

    def write(
        self, span: RecordedSpan, changes: Sequence[AnswerChange], after: RecordedSpan | None
    ) -> bool:
        """Add a span or lengthen the last, unless another process has written since `after`."""
        with self._connector.writing() as (connection, revision):
            if _last_span(connection, span.end) != after:
                return False
            if after and after.start == span.start:
                lengthened = SPANS.update().where(SPANS.c.start == span.start)
                connection.execute(lengthened.values(end=span.end))
            else:
                connection.execute(SPANS.insert(), span._asdict() | {"revision": revision})
            if changes:
                rows = [
                    {"room_id": room_id, "start": start, **answer._asdict()}
                    for room_id, start, answer in changes
                ]
                connection.execute(SERVED.insert().values(revision=revision), rows)
        return True

    def spans(self, start: int = 0, end: int = FOREVER) -> list[RecordedSpan]:
        query = _SELECT_SPANS.where(SPANS.c.end > start, SPANS.c.start < end)
        with self._connector.transaction() as connection:
            return list(map(RecordedSpan._make, connection.execute(query.order_by(SPANS.c.start))))

    def room_ids(self, start: int = 0, end: int = FOREVER) -> list[str]:
        """The rooms that were served at some time from `start` up to `end`."""
        if not (spans := self.spans(start, end)):
            return []
        rooms = distinct_rooms(SERVED)
        was_served = sql.exists().where(
            SERVED.c.room_id == rooms.c.id, SERVED.c.start.between(spans[0].start, end - 1)
        )
        with self._connector.transaction() as connection:
            return sorted(connection.scalars(rooms.select().where(was_served)))

    def served(self, room_id: str, start: int = 0, end: int = FOREVER) -> list[Served]:
        """A room's answers from `start` up to `end`, with gaps where no service ran."""
        return self.timeline([room_id], self.spans(start, end), start, end).served()

    def timeline(
        self, room_ids: Sequence[str], spans: Sequence[RecordedSpan], start: int, end: int
    ) -> Timeline:
        """A room's answers as arrays, given the time's `spans`. A renamed room has several ids."""
        first, last = (spans[0].start, min(end, spans[-1].end) - 1) if spans else (0, -1)
        # A room has few different answers, so each is fetched once, with all its starts.
        facts = SERVED.c[ServedAnswer._fields]
        query = (
            sql.select(sql.func.aggregate_strings(sql.cast(SERVED.c.start, sql.Text), ","), *facts)
            .where(SERVED.c.room_id.in_(room_ids), SERVED.c.start.between(first, last))
            .group_by(*facts)
            .order_by(sql.func.min(SERVED.c.start))
        )
        with self._connector.transaction() as connection:
            rows = connection.execute(query).all()
        starts = np.fromstring(",".join(row[0] for row in rows), np.int64, sep=",")
        which = np.repeat(np.arange(len(rows)), [row[0].count(",") + 1 for row in rows])
        order = np.argsort(starts)
        starts, which = starts[order], which[order]

        span_starts, span_ends = np.array(spans, np.int64).reshape(-1, 2).T
        span_ends = span_ends[span_starts.searchsorted(starts, "right") - 1]
        starts, ends = starts.clip(min=start), np.minimum(np.append(starts, end)[1:], span_ends)
        kept, answers = starts < ends, [ServedAnswer._make(row[1:]) for row in rows]
        return Timeline(starts[kept], ends[kept], which[kept], answers)


def _last_span(connection: sql.Connection, before: int) -> RecordedSpan | None:
    query = _SELECT_SPANS.where(SPANS.c.start < before).order_by(SPANS.c.start.desc()).limit(1)
    return next(map(RecordedSpan._make, connection.execute(query).all()), None)
