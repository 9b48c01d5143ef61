"""Copies a whole database into another, of either kind, for a backup or a restore."""

from collections.abc import Sequence

import sqlalchemy as sql

from occupancy.bookings.overrides import Override
from occupancy.storage.database.connection import Connector, read_state, revision_beyond
from occupancy.storage.database.overrides import as_row
from occupancy.storage.database.tables import NOTICES, OVERRIDES, STATE, TABLES

_ROWS_AT_ONCE = 20_000


def copy_rows(source: Connector, target: Connector, overrides: Sequence[Override] | None) -> None:
    """Give the target the source's rows, as they are at one moment, in one transaction.

    The target keeps its id and what it has notified. With `overrides`, those stand in it instead
    of the source's. Every process that follows it then reads it all again.
    """
    with source.snapshot() as reading, target.writing() as (writing, revision):
        ahead = revision_beyond(revision, read_state(reading).revision + 1)
        writing.execute(OVERRIDES.update().values(deleted=True, revision=ahead))
        for table in TABLES.sorted_tables:
            if table not in (STATE, NOTICES, OVERRIDES):
                writing.execute(table.delete())
                rows = reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
                for some in rows.partitions():
                    by_key = [dict(zip(table.c.keys(), row, strict=True)) for row in some]
                    writing.execute(table.insert(), by_key)
        standing = reading.execute(OVERRIDES.select().where(~OVERRIDES.c.deleted)).mappings()
        for row in list(standing) if overrides is None else map(as_row, overrides):
            writing.execute(OVERRIDES.delete().where(OVERRIDES.c.id == row["id"]))
            writing.execute(OVERRIDES.insert(), {**row, "revision": ahead})
        revisions = dict.fromkeys(("revision", "overrides_revision", "removal_revision"), ahead)
        writing.execute(sql.update(STATE).values(revisions))
