"""Operators' bookings and closures in the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import sqlalchemy as sql
from pydantic import TypeAdapter

from occupancy.bookings.overrides import Override
from occupancy.history import OverrideChange
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.history import note_change
from occupancy.storage.database.tables import OVERRIDES, STATE

_OVERRIDE = TypeAdapter(Override)


def as_row(override: Override) -> dict[str, Any]:
    return dict(_OVERRIDE.dump_python(override, mode="json"))


def as_override(row: sql.Row[Any]) -> Override:
    return _OVERRIDE.validate_python(row._asdict())


def _standing(connection: sql.Connection, override_id: str) -> Override | None:
    query = OVERRIDES.select().where(OVERRIDES.c.id == override_id, ~OVERRIDES.c.deleted)
    return next(map(as_override, connection.execute(query).all()), None)


class OverrideTable:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def put(self, override: Override) -> None:
        """Create or replace an override. The history notes it, unless it is a mere repeat."""
        with self._writing() as (connection, revision):
            change = OverrideChange(_standing(connection, override.id), override)
            connection.execute(OVERRIDES.delete().where(OVERRIDES.c.id == override.id))
            connection.execute(OVERRIDES.insert(), as_row(override) | {"revision": revision})
            if change.before != replace(override, made=change.before.made if change.before else 0):
                note_change(connection, revision, override.made, override.author, override=change)

    def delete(self, override_id: str, made: int = 0, author: str = "") -> bool:
        """Mark an override as deleted, and say whether there was one."""
        with self._writing() as (connection, revision):
            if before := _standing(connection, override_id):
                own = OVERRIDES.update().where(OVERRIDES.c.id == override_id)
                connection.execute(own.values(deleted=True, revision=revision))
                change = OverrideChange(before, None)
                note_change(connection, revision, made, author, override=change)
            return bool(before)

    def since(self, revision: int) -> dict[str, Override | None]:
        """By id, what was put or deleted after a revision. A deleted one is None."""
        query = OVERRIDES.select().where(OVERRIDES.c.revision > revision)
        with self._connector.transaction() as connection:
            rows = connection.execute(query).all()
        return {row.id: None if row.deleted else as_override(row) for row in rows}

    def all(self) -> list[Override]:
        """Every override that stands, in order of start."""
        standing = filter(None, self.since(-1).values())
        return sorted(standing, key=lambda override: (override.start, override.id))

    @contextmanager
    def _writing(self) -> Iterator[tuple[sql.Connection, int]]:
        """A write that tells every reader to look at the overrides again."""
        with self._connector.writing() as (connection, revision):
            connection.execute(STATE.update().values(overrides_revision=revision))
            yield connection, revision
