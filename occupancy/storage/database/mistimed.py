"""Readings that came with a wrong time, kept under the time of their arrival while they matter."""

from collections.abc import Sequence

import sqlalchemy as sql

from occupancy.sensors.co2 import CO2_SILENCE_SECONDS
from occupancy.sensors.readings import Reading
from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import MISTIMED


class MistimedReadings:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

    def add(self, readings: Sequence[Reading]) -> None:
        if not readings:
            return
        oldest = min(each.at for each in readings) - CO2_SILENCE_SECONDS
        with self._connector.writing() as (connection, revision):
            connection.execute(MISTIMED.delete().where(MISTIMED.c.at < oldest))
            insert = self._connector.insert(MISTIMED).values(revision=revision)
            connection.execute(insert.on_conflict_do_nothing(), [r._asdict() for r in readings])

    def since(self, revision: int) -> list[Reading]:
        """What was stored after a revision."""
        query = sql.select(*MISTIMED.c[Reading._fields]).where(MISTIMED.c.revision > revision)
        with self._connector.transaction() as connection:
            return list(map(Reading._make, connection.execute(query)))
