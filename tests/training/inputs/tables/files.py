"""Small files, and what is read from them."""

from occupancy.campus.clock import format_clock
from occupancy.campus.settings.campus import CampusSettings
from training.inputs.records import as_meetings, read_records

HEADER = "term,subject,course_number,section,days,start_time,end_time,building,room,enrollment"
ROW = dict(
    zip(
        HEADER.split(","),
        ["2024-fall", "BIO", "101", "1", "MWF", "13:15", "14:05", "SCI", "10", "20"],
        strict=True,
    )
)


def table(*changes):
    """A row for each change to `ROW`. A change to None drops the column."""
    rows = [{k: v for k, v in (ROW | change).items() if v is not None} for change in changes]
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name, "") for name in names] for row in rows)]
    return "".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines)


def read(folder, text, name="sections.csv", rooms=None, as_of=None, **settings):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if rooms:
        (folder / "rooms.csv").write_text(rooms)
    listed = rooms and folder / "rooms.csv"
    return read_records([folder / name], listed, [], CampusSettings(**settings), as_of)


def slots(records):
    """Each meeting as text, such as `SCI-10 MWF 13:15-14:05 20`."""
    return sorted(
        f"{m.room_id} {m.days} {format_clock(m.start_time)}-{format_clock(m.end_time)} "
        f"{m.enrollment}"
        for m in as_meetings(records.meetings)
    )


def broken_rows(records):
    return [line for each in records.report.files for line in each.broken]
