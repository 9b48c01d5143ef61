"""Tells of a failing database, which cannot itself note who has been told."""

from contextlib import suppress

from occupancy.storage.database.notices import CLAIM_SECONDS
from occupancy.storage.store import Store
from service.notifications.addresses import MessageAddress


class DatabaseFailure:
    """Tells one address once. The process that makes a mark in the store is the one that tells.

    Where the store is read-only, each process tells.
    """

    def __init__(self, address: MessageAddress, store: Store) -> None:
        self._address, self._store = address, store
        self._mark = store.folder / f".notified-{address.key}"
        self._has_told, self._retry_at = False, 0

    def tell(self, title: str, body: str, now: int) -> None:
        if self._has_told or now < self._retry_at:
            return
        try:
            self._mark.touch(exist_ok=False)
        except FileExistsError:
            return
        except OSError:
            pass
        self._has_told = self._address.send(title, body)
        if not self._has_told:
            self._retry_at = now + CLAIM_SECONDS
            with suppress(OSError):
                self._mark.unlink()

    def tell_if_over(self) -> None:
        """Called while the database works. It sends only if the failure was told."""
        has_told, self._has_told, self._retry_at = self._has_told, False, 0
        try:
            self._mark.unlink()
        except OSError:
            if not has_told or self._store.is_writable:
                return
        self._address.send_over("The database is failing")
