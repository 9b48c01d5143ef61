"""A small campus whose files are imported in-process. 8 September 2025 is a Monday."""

import datetime as dt
import os
from math import ceil

from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot, answer_room, index_overrides
from occupancy.storage.store import Store
from tests.occupancy.forecast.one_room import moment
from training.inputs.importing.importer import Inputs, store_import
from training.inputs.importing.printing import print_import
from training.inputs.printing import print_reading

HEADER = "term,subject,course_number,section,days,start_time,end_time,building,room,enrollment"
CLASSES = [
    "2025-fall,BIO,101,1,MWF,09:00,09:50,SCI,101,82",
    "2025-fall,CHE,201,1,MWF,11:00,11:50,SCI,101,40",
    "2025-fall,PHY,110,1,TR,09:00,10:15,SCI,101,60",
    "2025-fall,GEO,310,1,TR,13:00,14:15,SCI,102,30",
    "2025-fall,ART,110,1,MW,09:00,10:15,HUM,1,24",
]
ROOMS = "building,room,room_capacity\nSCI,101,200\nSCI,102,60\nHUM,1,30\n"
SETTINGS = """\
timezone = "America/New_York"
timetable_complete = {complete}
{top}
[terms]
2025-fall = {{ start = 2025-08-25, end = 2025-12-05 }}
{tables}
"""
VACANT = "vacant"


def sections(*rows, header=HEADER):
    return "\n".join([header, *rows]) + "\n"


class Campus:
    def __init__(self, folder):
        self.folder, self.store, self.overrides = folder, Store(folder / "store"), []
        self.set()

    def set(self, top="", tables="", complete="true"):
        self.write("campus.toml", SETTINGS.format(top=top, tables=tables, complete=complete))

    def write(self, name, text, days_old=0):
        (path := self.folder / name).write_text(text)
        then = path.stat().st_mtime - days_old * 86_400
        os.utime(path, (then, then))
        return path

    def load(self, text=None, rooms=None, as_of="09-08", force=False, **bookings):
        """Import sections, a room list and bookings files by name. The first brings `ROOMS`."""
        rooms = rooms or (ROOMS if rooms is None and not self.store.timetables.served() else None)
        inputs = Inputs(
            files=[self.write("sections.csv", text)] if text else (),
            rooms=rooms and self.write("rooms.csv", rooms),
            bookings=[str(self.write(f"{name}.csv", rows)) for name, rows in bookings.items()],
            campus=self.folder / "campus.toml",
            as_of=as_of and dt.date.fromisoformat(as_of if len(as_of) > 5 else f"2025-{as_of}"),
            force=force,
        )
        result = store_import(inputs, self.store)
        print_reading(result.records, result.timetable)
        print_import(result, self.store.served_model(result.timetable))
        return result

    @property
    def timetable(self):
        return self.store.timetable(self.store.timetables.served())

    def change(self, edit, *arguments):
        self.store.serve_timetable(edit(self.timetable, *arguments))

    def snapshot(self):
        timetable = self.timetable
        planner = Planner(timetable, self.store.served_model(timetable))
        return Snapshot(planner, "1", index_overrides(self.overrides, planner.directory))

    def forecast(self, room, at):
        known = self.snapshot()
        return answer_room(known.planner.directory.room(room), moment(at), known).period.forecast

    def people(self, room, at):
        """`VACANT`; or the upper headcount, with the first warning or else the basis."""
        forecast = self.forecast(room, at)
        if forecast.basis == "vacant":
            return VACANT
        return forecast.upper, (*forecast.warnings, forecast.basis)[0]


def is_short(forecast, people):
    return forecast.basis != "fallback" and ceil(1.3 * forecast.upper - 1e-9) < people
