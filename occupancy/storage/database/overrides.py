"""Operators' bookings and closures in the database."""

from dataclasses import asdict, fields

import sqlalchemy as sql

from occupancy.bookings.overrides import Override
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import OVERRIDES, STATE

_FIELDS = [OVERRIDES.c[field.name] for field in fields(Override)]


class Overrides:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def put(self, override: Override) -> None:
        with self._connector.writing() as (connection, revision):
            connection.execute(STATE.update().values(overrides_revision=revision))
            connection.execute(OVERRIDES.delete().where(OVERRIDES.c.id == override.id))
            connection.execute(OVERRIDES.insert(), asdict(override) | {"revision": revision})

    def delete(self, override_id: str) -> bool:
        """Mark an override as deleted, and say whether there was one."""
        standing = OVERRIDES.update().where(OVERRIDES.c.id == override_id, ~OVERRIDES.c.deleted)
        with self._connector.writing() as (connection, revision):
            connection.execute(STATE.update().values(overrides_revision=revision))
            return connection.execute(standing.values(deleted=True, revision=revision)).rowcount > 0

    def since(self, revision: int) -> dict[str, Override | None]:
        """By id, what was put or deleted after a revision. A deleted one is None."""
        query = sql.select(OVERRIDES.c.deleted, *_FIELDS).where(OVERRIDES.c.revision > revision)
        with self._connector.transaction() as connection:
            rows = connection.execute(query).all()
        return {row.id: None if row.deleted else Override(*row[1:]) for row in rows}

    def all(self) -> list[Override]:
        """Every override that stands, in order of start."""
        standing = filter(None, self.since(-1).values())
        return sorted(standing, key=lambda override: (override.start, override.id))
