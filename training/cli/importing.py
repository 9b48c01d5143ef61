"""`roomcast import`, `sources` and `rooms`: change the timetable without training."""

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
from training.cli.options import AsOf, Bookings, Campus, Counts, Files, Rooms

if TYPE_CHECKING:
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
) -> None:
    """Update the timetable and store the readings, without training.

    Each file replaces only its own source. What it drops without a reason keeps its air.
    """
    from occupancy.storage.store import Store
    from training.importing.importer import Inputs, store_import
    from training.importing.printing import print_import

    inputs = Inputs(files or (), rooms, bookings or (), counts or (), campus, as_of, force)
    if inputs.is_empty:
        raise BadInput("Name a file to import.")
    result = store_import(inputs, opened := Store(store))
    print_import(result, opened.served_model(result.timetable))
    if result.holds_much:
        raise SystemExit(HELD_BACK)


@errors_as_messages()
def sources(
    action: Annotated[Literal["list", "accept", "drop"], Argument()] = "list",
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """List the sources of bookings, accept what they hold, or drop one.

    `accept` lets held bookings go: those of the named sources, or else of all.
    `drop` forgets a source, with its bookings.
    """
    from occupancy.bookings.editing import accept_sources, drop_sources, find_source
    from training.importing.printing import print_sources

    opened = _opened(store)
    if action == "list":
        print_sources(opened.timetable(opened.timetables.served()), opened.unstored.doubts())
        return
    if action == "drop" and not names:
        raise BadInput("Name the source to drop. `roomcast sources` lists them.")
    with opened.locked():
        timetable = opened.timetable(opened.timetables.served())
        marks = opened.unstored.names()
        names = names or [*(source.label for source in timetable.sources.values()), *marks]
        labels = {source.label for source in timetable.sources.values()}
        named = [
            find_source(timetable, n) for n in dict.fromkeys(names) if n in labels or n not in marks
        ]
        change = accept_sources if action == "accept" else drop_sources
        opened.serve_timetable(change(timetable, [source.label for source in named]))
        cleared = set(marks) & {*names, *(source.label for source in named)}
        opened.unstored.clear(cleared)
    for name in sorted(cleared):
        print(f"Going on without the update of {name} that was not stored.")
    for source in named:
        if action == "accept":
            print(f"Accepted {source.label}: {len(source.held):,} held bookings are let go.")
        else:
            print(f"Dropped {source.label}.")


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
        opened.serve_timetable(timetable)
    room = timetable.directory.room(new)
    assert room
    print(f"{old} is now {room.room_id}. The old id still answers.")
    if timetable.campus.timetable_complete and not timetable.campus.is_complete(room.building):
        print(f"Its building, {room.building}, is not in `timetable_complete`.")


def _opened(folder: Path) -> "Store":
    from occupancy.storage.store import Store

    if (store := Store(folder)).timetables.served() is None:
        raise BadInput(
            f"{folder} holds no timetable. Run `roomcast import`, or name the store with --store."
        )
    return store
