"""`roomcast import`, `sources` and `rooms`: change the timetable without training."""

import datetime as dt
import time
from pathlib import Path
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
from training.cli.options import AsOf, Bookings, Campus, Counts, Files, FromConsole, Json, Rooms

if TYPE_CHECKING:
    from occupancy.bookings.timetable import Timetable
    from occupancy.storage.store import Store

rooms_group = command_group("Manage the stored rooms.")


@errors_as_messages()
def import_files(
    files: Files = None,
    rooms: Rooms = None,
    bookings: Bookings = None,
    counts: Counts = None,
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

    opened = _opened(store)
    if only and action != "accept":
        raise BadInput("--only goes with `accept`.")
    if action == "drop" and not names:
        raise BadInput("Name the source to drop. `roomcast sources` lists them.")
    if action in ("accept", "drop"):
        with opened.locked():
            print(*_settle(action, names or [], only or [], opened), sep="\n")
        return
    timetable = opened.timetable(opened.timetables.served())
    if action == "list":
        print_sources(timetable, opened.unstored.doubts())
        return
    labels = {source_label(timetable, name) for name in names or ()}
    held = holds_by_source(timetable)
    shown = {name: holds for name, holds in held.items() if name in labels or not labels}
    for name, holds in shown.items():
        print_held(name, holds, len(holds))
    if not shown:
        print("Nothing is held or in doubt.")


def _settle(action: str, names: list[str], only: list[str], store: "Store") -> list[str]:
    """Accept or drop, and say what was done. The caller holds the lock."""
    from occupancy.bookings.editing import drop_sources
    from occupancy.bookings.holds import (
        accept,
        holds_by_source,
        source_label,
        with_acceptance_noted,
    )
    from occupancy.bookings.timetable import ROOM_LIST
    from occupancy.history import command_author

    timetable, marks = store.timetable(store.timetables.served()), store.unstored.names()
    labels = [*(source.label for source in timetable.sources.values()), ROOM_LIST]
    if names:
        never_stored = set(names if action == "drop" else ()).intersection(marks).difference(labels)
        labels = [source_label(timetable, name) for name in names if name not in never_stored]
    if action == "drop":
        lines = [f"Dropped {label}." for label in (*labels, *never_stored)]
        store.serve_timetable(_noting(drop_sources(timetable, labels), *lines))
        store.unstored.clear([*labels, *never_stored])
    else:
        after = accept(timetable, labels, only)
        store.serve_timetable(
            with_acceptance_noted(after, timetable, int(time.time()), command_author())
        )
        was, now = (holds_by_source(each, dt.date.min) for each in (timetable, after))
        let_go = {label: len(was.get(label, ())) - len(now.get(label, ())) for label in labels}
        lines = [f"Accepted {label}: {n:,} let go." for label, n in let_go.items() if n or names]
    return lines or ["Nothing is held."]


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

    with (opened := _opened(store)).locked():
        timetable = rename_room(opened.timetable(opened.timetables.served()), old, new)
        opened.serve_timetable(_noting(timetable, f"Renamed {old} to {new}."))
    room = timetable.directory.room(new)
    assert room
    print(f"{old} is now {room.room_id}. The old id still answers.")
    if timetable.campus.timetable_complete and not timetable.campus.is_complete(room.building):
        print(f"Its building, {room.building}, is not in `timetable_complete`.")


def _noting(timetable: "Timetable", *lines: str) -> "Timetable":
    from occupancy.bookings.timetable import Change
    from occupancy.history import command_author

    return timetable.noting(*(Change(int(time.time()), command_author(), each) for each in lines))


def _opened(folder: Path) -> "Store":
    from occupancy.storage.store import Store

    if (store := Store(folder)).timetables.served() is None:
        raise BadInput(
            f"{folder} holds no timetable. Run `roomcast import`, or name the store with --store."
        )
    return store
