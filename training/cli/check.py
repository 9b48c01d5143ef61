"""`roomcast check`: an import that stores nothing, and shows all that it read."""

from pathlib import Path
from typing import Annotated

from typer import Option

from occupancy.errors import BadInput
from occupancy.terminal import errors_as_messages
from training.cli.options import AsOf, Bookings, Campus, CountFiles, Files, FromConsole, Json, Rooms


@errors_as_messages()
def check(
    files: Files = None,
    rooms: Rooms = None,
    bookings: Bookings = None,
    counts: CountFiles = None,
    campus: Campus = None,
    as_of: AsOf = None,
    store: Annotated[
        Path | None, Option(metavar="DIR", help="Show what an import would change in this store.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the meetings, or else the bookings, as CSV."),
    ] = None,
    as_json: Json = False,
    decisions: FromConsole = None,
) -> None:
    """Show how files are read, and what in them looks wrong. It stores nothing."""
    from occupancy.bookings.timetable import Timetable
    from occupancy.storage.store import Store
    from training.inputs.importing.as_json import errors_as_json, import_as_json, with_console_file
    from training.inputs.importing.importer import (
        Inputs,
        read_import,
        refusing_no_rooms,
        stored_timetable,
    )
    from training.inputs.importing.printing import print_import
    from training.inputs.printing import print_doubts, print_reading
    from training.inputs.records import as_meetings
    from training.inputs.registrar.standard_file import write_bookings, write_meetings

    inputs = Inputs(files or (), rooms, bookings or (), counts or (), campus, as_of)
    if inputs.is_empty:
        raise BadInput("Name a file to check.")
    named = [text for option in (*inputs.bookings, *inputs.counts) for text in option.split("=", 1)]
    given = [Path(path) for path in (*inputs.files, rooms, campus, *named) if path]
    if out and out.resolve() in map(Path.resolve, given):
        raise BadInput(f"--out would overwrite {out}. Choose another name.")
    with errors_as_json(as_json):
        result = read_import(
            with_console_file(inputs, decisions),
            stored_timetable(Store(store), False)[1] if store else Timetable(),
        )
        if store or rooms:  # else the rooms that campus.toml names may be in other files
            refusing_no_rooms(result)
    records = result.records
    meetings = records.counted if records.meetings is None else records.meetings
    if as_json:
        print(import_as_json(result))
    else:
        print_reading(records, result.timetable, in_full=True)
        if meetings is not None:
            print_doubts(as_meetings(meetings[~meetings["alternate"]]))
        if store:
            print_import(result, Store(store).served_model(result.timetable))
    if out and meetings is not None:
        write_meetings(meetings, out)
    elif out and records.bookings:
        write_bookings(records.bookings.values(), out)
    elif out:
        raise BadInput("--out writes meetings or bookings, and these files hold neither.")
