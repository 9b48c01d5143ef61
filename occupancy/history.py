"""One line of the history: a change to the store or the database, and who made it."""

import getpass
from typing import NamedTuple

from occupancy.bookings.overrides import Override


class OverrideChange(NamedTuple):
    """An override as it was and as it became. None stands for no override."""

    before: Override | None
    after: Override | None


class DatabaseChange(NamedTuple):
    number: int
    made: int
    author: str
    what: str
    """A sentence; empty for a change of an override, which speaks for itself."""
    override: OverrideChange | None


def command_author() -> str:
    """Who is running a command, as far as the system says."""
    try:
        return f"{getpass.getuser()}, by a command"
    except (KeyError, OSError):  # a container's user may have no name
        return "a command"
