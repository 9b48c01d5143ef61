"""Deletes readings and the record once they have been kept long enough.

Age is counted in days on which the database was in use, and not by subtracting dates. A clock
that jumps two years ahead thus adds one day.
"""

import sqlalchemy as sql

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import (
    DAYS,
    HISTORY,
    MEETINGS,
    OVERRIDES,
    READINGS,
    SERVED,
    SPANS,
)

_ROWS_A_WRITE = 20_000


def expire(connector: Connector, keep_days: int, now: float) -> bool:
    """Note today as a day in use, delete some of what is too old, and say whether more is."""
    today = int(now // SECONDS_A_DAY)
    with connector.writing() as (connection, revision):
        first_today = connector.insert(DAYS).values(day=today, first_revision=revision)
        connection.execute(first_today.on_conflict_do_nothing())
        days = sql.select(DAYS.c.first_revision).where(DAYS.c.day <= today)
        kept = connection.scalars(days.order_by(DAYS.c.day.desc()).limit(keep_days + 1)).all()
        if len(kept) <= keep_days:
            return False
        oldest = min(kept)
        connection.execute(SPANS.delete().where(SPANS.c.revision < oldest))
        forgotten = OVERRIDES.c.deleted & (OVERRIDES.c.revision < oldest)
        connection.execute(OVERRIDES.delete().where(forgotten))
        for table in (*READINGS.values(), MEETINGS, SERVED, HISTORY):
            old = sql.select(*table.primary_key).where(table.c.revision < oldest)
            some = sql.tuple_(*table.primary_key).in_(old.limit(_ROWS_A_WRITE).correlate(None))
            if connection.execute(table.delete().where(some)).rowcount == _ROWS_A_WRITE:
                return True
    return False
