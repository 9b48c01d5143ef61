"""Creates the tables, or brings those of an earlier format up to date, in one transaction.

A missing table, or a missing column with a default, is simply added. Only a change to what is
already stored needs a step of its own.
"""

from collections.abc import Callable

import sqlalchemy as sql
from sqlalchemy.schema import CreateColumn

from occupancy.bookings.overrides import Override
from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.storage.database.connection import Connector, check_format
from occupancy.storage.database.overrides import as_override, as_row
from occupancy.storage.database.tables import DAYS, FORMAT, OVERRIDES, READINGS, STATE, TABLES
from occupancy.storage.versions import as_storage_error

_SET_UP_LOCK = 0x526F6F6D
_MICROSECONDS_A_DAY = SECONDS_A_DAY * 10**6

WithListings = Callable[[list[Override]], list[Override]]
"""Adds to each closure the classes and bookings that are listed within it now."""


def stored_format(connector: Connector) -> int | None:
    """The database's format, or None if none has been set up. Asking creates nothing."""
    if connector.file and not connector.file.exists():
        return None
    with connector.transaction() as connection:
        return _format(connection)


def lacks_a_column(connector: Connector) -> bool:
    with connector.transaction() as connection:
        return bool(_missing_columns(connection))


def set_up(connector: Connector, database_id: str, with_listings: WithListings) -> None:
    """Create or migrate the tables. A database that has no id gets this one."""
    if connector.file and not connector.file.exists():
        with as_storage_error(f"create {connector.file}"):
            connector.file.touch()
    with connector.transaction() as connection:
        if connector.is_sqlite:  # processes that start together take turns
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_SET_UP_LOCK)))
        found = _format(connection)
        TABLES.create_all(connection)
        _add_missing_columns(connection)
        if found is None:
            first = {"id": 1, "format_version": FORMAT, "revision": 0, "overrides_revision": 0}
            connection.execute(STATE.insert(), first)
        if found == 1:
            _note_days_in_use(connection)
        if found in (1, 2):
            _give_closures_their_listings(connection, with_listings)
        connection.execute(STATE.update().values(format_version=FORMAT))
        unnamed = STATE.update().where(STATE.c.database_id == "")
        connection.execute(unnamed.values(database_id=database_id))


def _format(connection: sql.Connection) -> int | None:
    if not sql.inspect(connection).has_table(STATE.name):
        return None
    found: int | None = connection.scalar(sql.select(STATE.c.format_version))
    check_format(found or 0)
    return found


def _missing_columns(connection: sql.Connection) -> list[sql.Column[object]]:
    tables = sql.inspect(connection).get_multi_columns(filter_names=list(TABLES.tables))
    stored = {(table, each["name"]) for (_, table), columns in tables.items() for each in columns}
    wanted = (column for table in TABLES.sorted_tables for column in table.columns)
    return [column for column in wanted if (column.table.name, column.name) not in stored]


def _add_missing_columns(connection: sql.Connection) -> None:
    for column in _missing_columns(connection):
        if column.primary_key:
            _copy_under_its_new_key(connection, column.table)
            continue
        definition = CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {column.table.name} ADD COLUMN {definition}")
        for index in column.table.indexes:
            if column.key in index.columns:
                index.create(connection)


def _copy_under_its_new_key(connection: sql.Connection, table: sql.Table) -> None:
    """Make a table anew with its rows, since SQLite cannot change a key in place."""
    connection.exec_driver_sql(f"ALTER TABLE {table.name} RENAME TO {table.name}_old")
    old = sql.Table(f"{table.name}_old", sql.MetaData(), autoload_with=connection)
    for index in old.indexes:
        index.drop(connection)
    table.create(connection)
    keys = {column.name: column.key for column in table.columns}
    connection.execute(table.insert().from_select([keys[c.name] for c in old.c], old.select()))
    old.drop(connection)


def _note_days_in_use(connection: sql.Connection) -> None:
    """Fill in the days in use from format 1's revisions, each the microsecond of its write."""
    revision, next_day = READINGS["headcount"].c.revision, 0
    while first := connection.scalar(
        sql.select(sql.func.min(revision)).where(revision >= next_day)
    ):
        day = first // _MICROSECONDS_A_DAY
        connection.execute(DAYS.insert(), {"day": day, "first_revision": first})
        next_day = (day + 1) * _MICROSECONDS_A_DAY


def _give_closures_their_listings(connection: sql.Connection, with_listings: WithListings) -> None:
    """Limit closures to what is listed at the upgrade. Before format 3 they set aside all."""
    rows = connection.execute(OVERRIDES.select().where(OVERRIDES.c.closed, ~OVERRIDES.c.deleted))
    for closure in with_listings(list(map(as_override, rows))):
        connection.execute(OVERRIDES.update().where(OVERRIDES.c.id == closure.id), as_row(closure))
