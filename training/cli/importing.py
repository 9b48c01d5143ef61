"""`roomcast import`, `sources` and `rooms`: change the timetable without training."""

import datetime as dt
import time
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from occupancy.errors import BadInput
from occupancy.terminal import (
    DEFAULT_STORE,
    HELD_BACK,
    StoreOption,
    command_group,
    errors_as_messages,
)
from training.cli.options import AsOf, Bookings, Campus, CountFiles, Files, FromConsole, Json, Rooms
from training.cli.stores import served_timetable, store_with_timetable

if TYPE_CHECKING:
    from occupancy.bookings.timetable import Timetable
    from occupancy.storage.store import Store

rooms_group = command_group("Manage the stored rooms.")


@errors_as_messages()
def import_files(
    files: Files = None,
    rooms: Rooms = None,
    bookings: Bookings = None,
    counts: CountFiles = None,
    campus: Campus = None,
    store: StoreOption = DEFAULT_STORE,
    as_of: AsOf = None,
    force: Annotated[
        bool, Option("--force", help="Take an older export, and let go of what would be held.")
    ] = False,
    as_json: Json = False,
    decisions: FromConsole = None,
) -> None:
    """Update the timetable and store the readings, without training.

    Each file replaces only its own source. What it drops without a reason keeps its air.
    """
    from occupancy.storage.store import Store
    from training.inputs.importing.as_json import errors_as_json, import_as_json, with_console_file
    from training.inputs.importing.importer import Inputs, store_import
    from training.inputs.importing.printing import print_import
    from training.inputs.printing import print_reading

    inputs = Inputs(files or (), rooms, bookings or (), counts or (), campus, as_of, force)
    if inputs.is_empty:
        raise BadInput("Name a file to import.")
    with errors_as_json(as_json):
        result = store_import(with_console_file(inputs, decisions), opened := Store(store))
    if as_json:
        print(import_as_json(result))
    else:
        print_reading(result.records, result.timetable)
        print_import(result, opened.served_model(result.timetable))
    if result.needs_an_operator:
        raise SystemExit(HELD_BACK)


@errors_as_messages()
def sources(
    action: Annotated[Literal["list", "held", "accept", "drop"], Argument()] = "list",
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Accept just this hold or doubt.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """List the sources of bookings, see or accept what they hold, or drop one.

    `held` lists every hold and doubt with its id: of the named sources, or else of all. The room
    list is named `rooms`. `accept` lets go of what they have lost. `drop` forgets a source.
    """
    from occupancy.bookings.holds import holds_by_source, source_label
    from training.inputs.importing.printing import print_held, print_sources

    opened, names = store_with_timetable(store), names or []
    if only and action != "accept":
        raise BadInput("--only goes with `accept`.")
    if action == "drop" and not names:
        raise BadInput("Name the source to drop. `roomcast sources` lists them.")
    if action in ("accept", "drop"):
        with opened.locked():
            lines = _drop(opened, names) if action == "drop" else _accept(opened, names, only or [])
        print(*lines, sep="\n")
        return
    timetable = served_timetable(opened)
    if action == "list":
        print_sources(timetable, opened.unstored.doubts())
        return
    labels = {source_label(timetable, name) for name in names}
    held = holds_by_source(timetable)
    shown = {name: holds for name, holds in held.items() if name in labels or not labels}
    for name, holds in shown.items():
        print_held(name, holds, len(holds))
    if not shown:
        print("Nothing is held or in doubt.")


def _drop(store: "Store", names: list[str]) -> list[str]:
    """Forgets sources, even ones that could never be stored, and says so. It needs the lock."""
    from occupancy.bookings.editing import drop_sources
    from occupancy.bookings.holds import source_label

    timetable = served_timetable(store)
    never_stored = set(names).intersection(store.unstored.names()).difference(_labels(timetable))
    labels = [source_label(timetable, name) for name in names if name not in never_stored]
    lines = [f"Dropped {label}." for label in (*labels, *never_stored)]
    store.serve_timetable(_noting(drop_sources(timetable, labels), *lines))
    store.unstored.clear([*labels, *never_stored])
    return lines


def _accept(store: "Store", names: list[str], only: list[str]) -> list[str]:
    """Lets go of what the named sources hold, or else all, and says so. It needs the lock."""
    from occupancy.bookings.holds import (
        accept,
        holds_by_source,
        source_label,
        with_acceptance_noted,
    )
    from occupancy.history import command_author
    from occupancy.storage.booked_rooms import refuse_to_strand
    from occupancy.storage.database import Database

    before = served_timetable(store)
    labels = [source_label(before, name) for name in names] or _labels(before)
    after = accept(before, labels, only)
    refuse_to_strand(Database.of(store.folder), before, after, time.time())
    store.serve_timetable(with_acceptance_noted(after, before, int(time.time()), command_author()))
    was, now = (holds_by_source(each, dt.date.min) for each in (before, after))
    let_go = {label: len(was.get(label, ())) - len(now.get(label, ())) for label in labels}
    lines = [f"Accepted {label}: {n:,} let go." for label, n in let_go.items() if n or names]
    return lines or ["Nothing is held."]


def _labels(timetable: "Timetable") -> list[str]:
    """The names of every source, and of the room list."""
    from occupancy.bookings.timetable import ROOM_LIST

    return [*(source.label for source in timetable.sources.values()), ROOM_LIST]


@rooms_group.command()
@errors_as_messages()
def rename(
    old: Annotated[str, Argument(metavar="OLD")],
    new: Annotated[str, Argument(metavar="NEW")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Keep a room's facts, history, bookings and BACnet numbers under a new id.

    The old id still answers, in requests and in files.
    """
    from occupancy.bookings.editing import rename_room

    with (opened := store_with_timetable(store)).locked():
        timetable = rename_room(served_timetable(opened), old, new)
        opened.serve_timetable(_noting(timetable, f"Renamed {old} to {new}."))
    room = timetable.directory.room(new)
    assert room
    print(f"{old} is now {room.room_id}. The old id still answers.")
    if timetable.campus.timetable_complete and not timetable.campus.is_complete(room.building):
        print(f"Its building, {room.building}, is not in `timetable_complete`.")


def _noting(timetable: "Timetable", *lines: str) -> "Timetable":
    """The timetable with these lines added to its history of changes."""
    from occupancy.bookings.timetable import Change
    from occupancy.history import command_author

    return timetable.noting(*(Change(int(time.time()), command_author(), each) for each in lines))
