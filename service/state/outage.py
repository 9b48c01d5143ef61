"""How long the database has gone unread."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_OUTAGE_SECONDS = 120
"""How long the overrides last read are trusted. Another replica may be taking new ones."""


class Outage:
    """Times the reads that fail or hang. A hang is timed on a clock that cannot be set."""

    def __init__(self) -> None:
        self._failing_since: float | None = None
        self._reading_since: float | None = None

    @contextmanager
    def reading(self, now: float) -> Iterator[None]:
        self._reading_since = time.monotonic()
        try:
            yield
        except Exception:
            self._failing_since = min(self._failing_since or now, now)
            raise
        else:
            self._failing_since = None
        finally:
            self._reading_since = None

    def is_too_long(self, now: float) -> bool:
        failing = now - (self._failing_since or now)
        hanging = time.monotonic() - (self._reading_since or time.monotonic())
        return max(failing, hanging) > MAX_OUTAGE_SECONDS
