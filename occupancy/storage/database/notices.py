"""Which notifications have been sent to each address, so that replicas send each once."""

from collections.abc import Collection
from typing import Any, NamedTuple

from occupancy.storage.database.connection import Connector
from occupancy.storage.database.tables import NOTICES

CLAIM_SECONDS = 300
"""How long a process has to send a message, before another may. A failure is tried again then."""


class Sent(NamedTuple):
    key: str
    title: str


class Notices:
    """One address's notifications. A claim is a single statement, so only one process wins it."""

    def __init__(self, connector: Connector, address: str) -> None:
        """`address` is a digest of the address, which may itself hold a secret."""
        self._connector, self._address = connector, address
        self._own = NOTICES.c.address == address

    def note(self, titles: dict[str, str], now: int) -> list[str]:
        """Note what is so just now, by key. Gives the keys that have yet to be sent."""
        rows = [{"address": self._address, "key": k, "title": t} for k, t in sorted(titles.items())]
        insert = self._connector.insert(NOTICES).values(seen=now)
        upsert = insert.on_conflict_do_update(NOTICES.primary_key, set_={"seen": now})
        unsent = NOTICES.select().where(self._own, ~NOTICES.c.is_sent, NOTICES.c.seen == now)
        with self._connector.transaction() as connection:
            connection.execute(upsert, rows)
            return [row.key for row in connection.execute(unsent) if row.key in titles]

    def claim(self, key: str, now: int, is_sent: bool) -> bool:
        """Claim a key's first message, or with `is_sent` its last. Says whether that succeeded."""
        is_free = (NOTICES.c.is_sent == is_sent) & (NOTICES.c.claimed <= now - CLAIM_SECONDS)
        return self._update(key, is_free, claimed=now)

    def mark_sent(self, key: str) -> None:
        self._update(key, True, is_sent=True, claimed=0)

    def unseen_since(self, moment: int) -> list[Sent]:
        """What was sent, and no process has found since. What was never sent is forgotten."""
        is_old = self._own & (NOTICES.c.seen < moment)
        with self._connector.transaction() as connection:
            rows = connection.execute(NOTICES.select().where(is_old)).all()
        self.forget([row.key for row in rows if not row.is_sent])
        return [Sent(row.key, row.title) for row in rows if row.is_sent]

    def forget(self, keys: Collection[str]) -> None:
        if keys:
            with self._connector.transaction() as connection:
                connection.execute(NOTICES.delete().where(self._own, NOTICES.c.key.in_(keys)))

    def _update(self, key: str, condition: Any, **values: object) -> bool:
        update = NOTICES.update().where(self._own, NOTICES.c.key == key, condition).values(values)
        with self._connector.transaction() as connection:
            return connection.execute(update).rowcount > 0
