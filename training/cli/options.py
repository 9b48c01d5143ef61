"""The options that several commands share."""

import datetime as dt
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from occupancy.errors import BadInput

Files = Annotated[
    list[Path] | None, Argument(metavar="[FILE]...", help="Section exports: CSV, TSV or workbooks.")
]
Rooms = Annotated[Path | None, Option(metavar="FILE", help="A room list.")]
Bookings = Annotated[
    list[str] | None,
    Option(metavar="[NAME=]FILE", help="Exams or events: a table or an .ics file. May repeat."),
]
CountFiles = Annotated[
    list[str] | None,
    Option(metavar="[ROOM=]FILE", help="Sensor readings or counted classes. May repeat."),
]
Campus = Annotated[Path | None, Option(metavar="FILE", help="A campus.toml.")]
AsOf = Annotated[
    dt.date | None,
    Option(
        parser=dt.date.fromisoformat, metavar="DATE", help="The export's date, like 2025-09-08."
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
FromConsole = Annotated[Path | None, Option("--decisions", hidden=True)]
"""The console's file of an upload: its `author`, and the `decisions` that go with it."""


def write_out(out: Path, text: str) -> None:
    """Writes the file that `--out` names."""
    try:
        out.write_text(text, "utf-8", newline="")
    except OSError as error:
        raise BadInput(f"{out} cannot be written: {error.strerror}.") from None
