"""`roomcast audit`, `roomcast counts` and `roomcast database`."""

import datetime as dt
import json
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from occupancy.errors import BadInput
from occupancy.terminal import (
    DEFAULT_STORE,
    StoreOption,
    command_group,
    errors_as_messages,
    print_some,
    print_table,
)
from occupancy.wording import counted
from training.cli.options import Json, write_out
from training.cli.stores import existing_store, served_timetable, store_with_timetable

if TYPE_CHECKING:
    from occupancy.audit.findings import Audit
    from occupancy.bookings.timetable import Timetable
    from occupancy.sensors.readings import Kind, Series
    from occupancy.sensors.stored import StoredReadings
    from occupancy.sensors.window import Window
    from occupancy.storage.database import Database

counts = command_group("List and delete stored readings.")
database = command_group("Check the database, or go on after it was lost.")

_ALWAYS_LISTED = 3
"""The first kinds have a column in every listing, and the others only if they have readings."""


class SensorKind(StrEnum):
    HEADCOUNT = "headcount"
    CO2 = "co2_ppm"
    MOTION = "motion"
    DEVICES = "devices"
    AIRFLOW = "outdoor_air_cfm"


First = Annotated[str, Option("--from", metavar="DATE", help="The first day, or a time.")]
Last = Annotated[str, Option("--to", metavar="DATE", help="The last day, or a time. Included.")]
OneKind = Annotated[SensorKind | None, Option(help="Only readings of this kind.")]
OneSensor = Annotated[str | None, Option(metavar="NAME", help="Only readings of this sensor.")]


@errors_as_messages()
def audit(
    first: First = "",
    last: Last = "",
    building: Annotated[str, Option(metavar="NAME", help="Only this building.")] = "",
    as_json: Json = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write it as .html, .csv or .json.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Compare what was served with what was measured, by default over the last four weeks."""
    from occupancy.audit.campus import audit_campus, audit_window
    from occupancy.audit.output import audit_csv, audit_report
    from occupancy.forecast.planner import Planner
    from occupancy.model.fitted import Model
    from training.reports.audit.page import audit_page
    from training.reports.audit.printing import print_audit

    def audit_json(found: "Audit") -> str:
        return json.dumps(audit_report(found))

    writers = {".html": audit_page, ".htm": audit_page, ".csv": audit_csv, ".json": audit_json}
    if out and out.suffix.lower() not in writers:
        raise BadInput(f"--out is {out}. Give a name that ends in .html, .csv or .json.")
    timetable = served_timetable(store_with_timetable(store))
    window = audit_window(*_ends(first, last), timetable.campus.zone, int(time.time()))
    planner = Planner(timetable, Model(timetable.campus.quantile))
    found = audit_campus(_existing_database(store), planner, window, building)
    if out:
        write_out(out, writers[out.suffix.lower()](found))
    if as_json:
        print(audit_json(found))
    else:
        print_audit(found)
        print(f"Wrote {out}." if out else "For the full page, add --out audit.html.")


@counts.command("list")
@errors_as_messages()
def list_counts(
    room: Annotated[str, Argument(help="Without it, each room's sensors are summed up.")] = "",
    first: First = "",
    last: Last = "",
    kind: OneKind = None,
    sensor: OneSensor = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Print a room's readings as CSV, in a form that `import --counts` reads."""
    timetable, kinds = served_timetable(store_with_timetable(store)), _kinds(kind)
    stored, window = _stored(store, timetable), _window(first, last, timetable)
    if room:
        room_id = _room_id(room, stored, timetable)
        _print_readings(room_id, stored.of_room(room_id, window, kinds, sensor), kinds, timetable)
        return
    sensors = [
        (
            room_id,
            f"{each.kind} ({each.sensor})" if each.sensor else each.kind,
            f"{len(each.at):,}",
            _on_the_clock(each.at[0], timetable),
            _on_the_clock(each.at[-1], timetable),
            each.values.min(),
            each.values.max(),
        )
        for room_id in stored.room_ids()
        for each in stored.of_room(room_id, window, kinds, sensor)
    ]
    if sensors:
        header = ("Room", "Kind", "Readings", "First", "Last", "Lowest", "Highest")
        print_table(f"Readings in {store}", header, sensors)
    else:
        print(f"{store} holds no such readings.")


def _print_readings(
    room_id: str, series: "list[Series]", kinds: "list[Kind]", timetable: "Timetable"
) -> None:
    """Prints a room's readings as CSV, with a row for each moment and sensor."""
    from occupancy.sensors.stored import by_moment
    from occupancy.spreadsheet import csv_text

    listed = {*kinds[:_ALWAYS_LISTED], *(each.kind for each in series)}
    kinds = [kind for kind in kinds if kind in listed]
    columns = ["room_id", "at", *kinds] + ["sensor"] * any(each.sensor for each in series)
    rows = (
        [room_id, _on_the_clock(at, timetable), *(read.get(kind, "") for kind in kinds), sensor]
        for at, sensor, read in by_moment(series)
    )
    print(csv_text(columns, (row[: len(columns)] for row in rows)).replace("\r\n", "\n"), end="")


def _on_the_clock(at: int, timetable: "Timetable") -> str:
    from occupancy.campus.moments import on_the_clock

    return on_the_clock(at, timetable.campus.zone).isoformat()


@counts.command("delete")
@errors_as_messages()
def delete_counts(
    room: Annotated[str, Argument(help="The room's id or alias.")],
    first: First = "",
    last: Last = "",
    kind: OneKind = None,
    sensor: OneSensor = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Delete a room's readings. Without --from and --to, all of them."""
    from occupancy.history import command_author

    timetable = served_timetable(store_with_timetable(store))
    stored, window = _stored(store, timetable), _window(first, last, timetable)
    room_id = _room_id(room, stored, timetable)
    deleted = stored.delete(
        room_id, window, _kinds(kind), sensor, int(time.time()), command_author()
    )
    print(f"Deleted {counted(deleted, 'reading')} of {room_id}.")
    if deleted:
        print("The served model keeps what it learned from them until the next `roomcast fit`.")


@database.command("check")
@errors_as_messages()
def check_database(store: StoreOption = DEFAULT_STORE) -> None:
    """Say what the database holds, or why it cannot be used."""
    if found := _existing_database(store):
        overrides, readings = len(found.overrides.all()), found.readings.total()
        hours = sum(span.end - span.start for span in found.record.spans()) / 3600
        print(f"Overrides: {overrides:,}. Readings: {readings:,}. Hours on record: {hours:,.1f}.")
    else:
        print(f"{store} has no database yet. The service or an import of counts will make one.")


@database.command("start-afresh")
@errors_as_messages()
def start_afresh(store: StoreOption = DEFAULT_STORE) -> None:
    """Go on without a lost database, or with another or an older one. Nothing is deleted."""
    from occupancy.storage.database import Database

    if (opened := Database.of(existing_store(store).folder)).start_afresh():
        print("Made an empty database.")
    else:
        print("The database that is there is now this store's own, with all that it holds.")
    print("Enter again every booking that it lacks: until then, such a room is answered as vacant.")
    closures = [o.id for o in opened.overrides.all() if o.closed and time.time() < o.end]
    print_some("These closures stand. Delete any that had been undone", closures)


def _existing_database(store: Path) -> "Database | None":
    from occupancy.storage.database import Database

    found = Database.of(store)
    return found if found.exists() else None


def _stored(store: Path, timetable: "Timetable") -> "StoredReadings":
    from occupancy.sensors.stored import StoredReadings

    return StoredReadings(_existing_database(store), timetable)


def _room_id(name: str, stored: "StoredReadings", timetable: "Timetable") -> str:
    from occupancy.bookings.editing import find_room

    return stored.known_id(name) or find_room(timetable, name).room_id


def _kinds(kind: SensorKind | None) -> "list[Kind]":
    return [each.value for each in SensorKind if kind in (None, each)]


def _window(first: str, last: str, timetable: "Timetable") -> "Window":
    from occupancy.sensors.window import Window

    return Window.of(*_ends(first, last), timetable.campus.zone)


def _ends(first: str, last: str) -> tuple[dt.date | None, dt.date | None]:
    from occupancy.sensors.window import day_or_time

    def read(option: str, text: str) -> dt.date | None:
        try:
            return day_or_time(text) if text else None
        except ValueError as error:
            raise BadInput(f'{option} is "{text}". {error}.') from None

    return read("--from", first), read("--to", last)
