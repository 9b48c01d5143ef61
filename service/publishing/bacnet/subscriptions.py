"""Change-of-value subscriptions, kept in a file so that they outlast the process.

A client that polls the heartbeat cannot tell that the device has restarted. Were its subscriptions
lost, it would hold their last values and trust them.
"""

import logging
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import NamedTuple

from occupancy.errors import StorageError
from service.logs import log
from service.publishing.points import ObjectId

MAX_SUBSCRIPTIONS = 100_000
_KEY = "network, mac, process, object_type, instance"


class Client(NamedTuple):
    network: int
    """Its BACnet network number: 0 on the device's own network."""
    mac: bytes


class Key(NamedTuple):
    """Names a subscription. A request with the same key renews it."""

    client: Client
    process: int
    object_id: ObjectId


class Terms(NamedTuple):
    confirmed: bool
    expires: float | None
    """When it ends, or None for never. It is monotonic time, so a wrong date ends nothing."""

    def seconds_left(self) -> int:
        """Its remaining lifetime. To BACnet, 0 means without end."""
        return 0 if self.expires is None else max(ceil(self.expires - time.monotonic()), 1)


class Subscriptions:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: sqlite3.Connection | None = None
        self._by_object: dict[ObjectId, dict[Key, Terms]] = defaultdict(dict)
        self._count = 0
        self.trouble = ""
        """Why the file could not be used, when it last could not."""
        self._is_loaded = False

    def __iter__(self) -> Iterator[tuple[Key, Terms]]:
        for subscriptions in self._by_object.values():
            yield from subscriptions.items()

    def __len__(self) -> int:
        return self._count

    def objects(self) -> list[ObjectId]:
        return list(self._by_object)

    def keys_of(self, object_id: ObjectId) -> list[Key]:
        return list(self._by_object.get(object_id, ()))

    def terms(self, key: Key) -> Terms | None:
        return self._by_object.get(key.object_id, {}).get(key)

    def load(self) -> bool:
        """Take up the saved subscriptions, unless that is done. Says whether it was done now."""
        if self._is_loaded:
            return False
        try:
            rows = self._execute("SELECT * FROM subscriptions")
        except StorageError:
            return False
        for network, mac, process, object_type, instance, confirmed, expires in rows:
            key = Key(Client(network, mac), process, (object_type, instance))
            expires = None if expires is None else expires - _wall_clock_offset()
            self._hold(key, Terms(bool(confirmed), expires))
        self._is_loaded = True
        return True

    def add(self, key: Key, terms: Terms) -> None:
        """Add or renew one. It is refused unless it can be saved."""
        if self._count >= MAX_SUBSCRIPTIONS and not self.terms(key):
            raise StorageError(f"The device already holds {MAX_SUBSCRIPTIONS:,} subscriptions.")
        expires = None if terms.expires is None else terms.expires + _wall_clock_offset()
        row = *_row(key), terms.confirmed, expires
        self._execute("REPLACE INTO subscriptions VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        self._hold(key, terms)

    def remove(self, key: Key) -> None:
        if not self.terms(key):
            return
        del self._by_object[key.object_id][key]
        if not self._by_object[key.object_id]:
            del self._by_object[key.object_id]
        self._count -= 1
        with suppress(StorageError):  # at worst, a client gets notifications that it ignores
            self._execute(f"DELETE FROM subscriptions WHERE ({_KEY}) = (?, ?, ?, ?, ?)", *_row(key))

    def remove_expired(self) -> None:
        now = time.monotonic()
        expired = [key for key, terms in self if terms.expires is not None and terms.expires < now]
        for key in expired:
            self.remove(key)

    def _hold(self, key: Key, terms: Terms) -> None:
        self._count += self.terms(key) is None
        self._by_object[key.object_id][key] = terms

    def _execute(self, statement: str, *values: object) -> list[sqlite3.Row]:
        try:
            self._file = self._file or _open(self._path)
            rows = self._file.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            trouble = (
                f"Subscriptions are refused, since {self._path} cannot be used: {error}. "
                "Delete the file if it is damaged, or set ROOMCAST_BACNET_FOLDER to a folder "
                "that can be written. Then have the clients subscribe again."
            )
            if trouble != self.trouble:
                log("bacnet_subscriptions_unavailable", logging.ERROR, reason=trouble)
            self._file, self.trouble = None, trouble
            raise StorageError(trouble) from None
        self.trouble = ""
        return rows


def _open(path: Path) -> sqlite3.Connection:
    file = sqlite3.connect(path, timeout=1, isolation_level=None)
    file.executescript(f"""
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS subscriptions ({_KEY}, confirmed, expires, PRIMARY KEY ({_KEY}));
    """)
    return file


def _wall_clock_offset() -> float:
    """What turns monotonic time, which starts anew at each boot, into the file's Unix time."""
    return time.time() - time.monotonic()


def _row(key: Key) -> tuple[object, ...]:
    return *key.client, key.process, *key.object_id
