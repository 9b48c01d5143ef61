"""What people have changed in the database: each override before and after, and each deletion."""

import sqlalchemy as sql
from pydantic import TypeAdapter

from occupancy.history import DatabaseChange, OverrideChange
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import HISTORY

_CHANGE = TypeAdapter[OverrideChange | None](OverrideChange | None)


def note_change(
    connection: sql.Connection,
    revision: int,
    made: int,
    author: str,
    what: str = "",
    override: OverrideChange | None = None,
) -> None:
    """Add a row to the history, within the transaction that makes the change."""
    row = {"revision": revision, "made": made, "author": author, "what": what}
    connection.execute(HISTORY.insert(), row | {"override": _CHANGE.dump_json(override).decode()})


class ChangeHistory:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def note(self, made: int, author: str, what: str) -> None:
        with self._connector.writing() as (connection, revision):
            note_change(connection, revision, made, author, what)

    def latest(self, count: int) -> list[DatabaseChange]:
        """The latest changes, newest first."""
        return self._read(HISTORY.select().order_by(HISTORY.c.revision.desc()).limit(count))

    def numbered(self, number: int) -> DatabaseChange | None:
        return next(iter(self._read(HISTORY.select().where(HISTORY.c.revision == number))), None)

    def _read(self, query: sql.Select[*tuple[object, ...]]) -> list[DatabaseChange]:
        with self._connector.transaction() as connection:
            rows = connection.execute(query).all()
        return [
            DatabaseChange(r.revision, r.made, r.author, r.what, _CHANGE.validate_json(r.override))
            for r in rows
        ]
