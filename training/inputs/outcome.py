"""How one fetch went: of a feed, a controller or a query."""

from collections.abc import Callable
from typing import NamedTuple

from occupancy.errors import RoomcastError


class Outcome(NamedTuple):
    name: str
    summary: str
    notes: tuple[str, ...] = ()
    held: int = 0
    needs_an_operator: bool = False
    has_failed: bool = False


OnOutcome = Callable[[Outcome], None]


def sentence(error: Exception) -> str:
    """An error as a sentence. Only our own are quoted, since others may hold a secret address."""
    if isinstance(error, TimeoutError):
        return "It took too long."
    if not isinstance(error, RoomcastError):
        return f"Roomcast met an unexpected {type(error).__name__}."
    return str(error) if str(error).endswith(("?", ".")) else f"{error}."
