"""The text at the top of /docs, and under each group of routes."""

from collections.abc import Iterable, Sequence

from occupancy.forecast.warnings import BASES, WARNINGS

TAGS = [
    {"name": "Rooms", "description": "What a building-management system polls."},
    {"name": "Zones and buildings", "description": "Totals and run times for air handlers."},
    {"name": "Classes", "description": "Meetings that the request describes, in any room."},
    {"name": "Overrides", "description": "Bookings and closures that no timetable holds."},
    {"name": "Readings", "description": "What sensors measure."},
    {"name": "Status", "description": "What is loaded, and whether the service is well."},
]

_INTRODUCTION = """\
[Back to the console](./)

Ask for a room's forecast each minute, and ventilate for its `design_headcount`, or give it
`outdoor_air_cfm`. **Use the room's design airflow whenever `valid` is not true, no answer comes, or
`valid_until` has passed.**

Answers are flat, with fixed keys and no nulls. A time is campus time unless it has an offset.
A body is read as JSON whatever its content type. Errors are RFC 9457 problem details, which name
the cause and the cure.

**Keys.** The read key (`ROOMCAST_READ_KEY`) guards all but the two probes, if the service has one.
Writes always need the write key (`ROOMCAST_WRITE_KEY`), which also reads. Send a key as
`Authorization: Bearer KEY`, or as the Basic password. On this page, press **Authorize**.

**Examples** use a room of this campus, and the time at which this page was loaded. None changes
anything as it stands.
"""


def description() -> str:
    bases = [(f"`{name}`", meaning) for name, meaning in BASES.items()]
    warnings = [(f"`{code}`", each.meaning, each.cure) for code, each in WARNINGS.items()]
    return "\n".join(
        [
            _INTRODUCTION,
            _folded_table("What each basis means", ("Basis", "Meaning"), bases),
            _folded_table("What each warning means", ("Warning", "Meaning", "Cure"), warnings),
        ]
    )


def _folded_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"<details><summary>{title}</summary>\n\n{table}\n\n</details>\n"
