"""Opens the store for a command that needs a timetable or a model to be in it."""

from pathlib import Path
from typing import TYPE_CHECKING

from occupancy.errors import BadInput

if TYPE_CHECKING:
    from occupancy.bookings.timetable import Timetable
    from occupancy.storage.store import Store


def existing_store(folder: Path) -> "Store":
    """The store, which may be empty. A mistyped name must not make a new one."""
    from occupancy.storage.store import Store

    if not folder.is_dir():
        raise BadInput(f"{folder} is not a store. Name it with --store.")
    return Store(folder)


def store_with_timetable(folder: Path) -> "Store":
    from occupancy.storage.store import Store

    if (store := Store(folder)).timetables.served() is None:
        raise _holds_no("timetable", "import", folder)
    return store


def store_with_model(folder: Path) -> "Store":
    from occupancy.storage.store import Store

    if not (store := Store(folder)).models.numbers():
        raise _holds_no("model", "fit", folder)
    return store


def served_timetable(store: "Store") -> "Timetable":
    """The timetable that is served, or an empty one."""
    return store.timetable(store.timetables.served())


def _holds_no(thing: str, command: str, folder: Path) -> BadInput:
    return BadInput(
        f"{folder} holds no {thing}. Run `roomcast {command}`, or name the store with --store."
    )
