"""Creates the tables, or brings those of an earlier format up to date, in one transaction."""

import sqlalchemy as sql
from sqlalchemy.schema import CreateColumn

from occupancy.campus.moments import SECONDS_A_DAY
from occupancy.storage.database.connection import Connector, check_format
from occupancy.storage.database.tables import DAYS, FORMAT, OVERRIDES, READINGS, STATE, TABLES
from occupancy.storage.versions import as_storage_error

_SET_UP_LOCK = 0x526F6F6D
_MICROSECONDS_A_DAY = SECONDS_A_DAY * 10**6
_NEW_IN_FORMAT_2 = (
    *STATE.c["removal_revision", "database_id"],
    *OVERRIDES.c["building", "deleted", "revision"],
)


def stored_format(connector: Connector) -> int | None:
    """The database's format, or None if none has been set up. Asking creates nothing."""
    if connector.file and not connector.file.exists():
        return None
    with connector.transaction() as connection:
        return _format(connection)


def set_up(connector: Connector, database_id: str) -> None:
    """Create or migrate the tables, and give the database this id, unless it is up to date."""
    if connector.file and not connector.file.exists():
        with as_storage_error(f"create {connector.file}"):
            connector.file.touch()
    with connector.transaction() as connection:
        if connector.is_sqlite:  # processes that start together take turns
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_SET_UP_LOCK)))
        found = _format(connection)
        if found == FORMAT:
            return
        TABLES.create_all(connection)
        if found is None:
            first = {"id": 1, "format_version": FORMAT, "revision": 0, "overrides_revision": 0}
            connection.execute(STATE.insert(), first)
        else:
            _from_format_1(connection)
        connection.execute(STATE.update().values(format_version=FORMAT, database_id=database_id))


def _format(connection: sql.Connection) -> int | None:
    if not sql.inspect(connection).has_table(STATE.name):
        return None
    found: int | None = connection.scalar(sql.select(STATE.c.format_version))
    check_format(found or 0)
    return found


def _from_format_1(connection: sql.Connection) -> None:
    """Add the columns of format 2. No row is rewritten, so it is quick at any size."""
    for column in _NEW_IN_FORMAT_2:
        definition = CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {column.table.name} ADD COLUMN {definition}")
    for index in OVERRIDES.indexes:
        index.create(connection)

    # A revision of format 1 is the microsecond of its write, which gives the days in use.
    revision, next_day = READINGS["headcount"].c.revision, 0
    while first := connection.scalar(
        sql.select(sql.func.min(revision)).where(revision >= next_day)
    ):
        day = first // _MICROSECONDS_A_DAY
        connection.execute(DAYS.insert(), {"day": day, "first_revision": first})
        next_day = (day + 1) * _MICROSECONDS_A_DAY
