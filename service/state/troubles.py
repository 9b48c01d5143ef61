"""Which parts of the store or the database are failing just now, and why."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from service.logs import log

PARTS = ("model", "timetable", "database", "record")


class Troubles(dict[str, str]):
    """The reason for each of `PARTS` that is failing. Each failure and recovery is logged once."""

    def report(self, part: str, reason: str) -> None:
        if self.get(part) != reason:
            log(f"{part}_unavailable", logging.ERROR, reason=reason)
        self[part] = reason

    @contextmanager
    def watching(self, part: str) -> Iterator[None]:
        """Note an error of any kind in place of raising it."""
        try:
            yield
        except Exception as error:
            self.report(part, str(error))
        else:
            if self.pop(part, None) is not None:
                log(f"{part}_recovered")
