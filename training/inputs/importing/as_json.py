"""An import's report as JSON, for the console and for scripts."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import BaseModel

from occupancy.bookings.holds import freed_by, holds_by_source
from occupancy.campus.decisions import Decision
from occupancy.errors import RoomcastError
from training.inputs.importing.importer import Import, Inputs
from training.inputs.tables.questions import Unanswered


class _FromConsole(BaseModel):
    author: str
    decisions: list[Decision]


def with_console_file(inputs: Inputs, path: Path | None) -> Inputs:
    if path is None:
        return inputs
    given = _FromConsole.model_validate_json(path.read_bytes())
    return replace(inputs, author=given.author, decisions=given.decisions)


def import_as_json(result: Import) -> str:
    records, timetable = result.records, result.timetable
    report, holds = records.report, holds_by_source(timetable)
    sources = [
        {"name": source.label, "exported": str(source.exported), "held": len(source.held)}
        | {what: update.counts[what] for what in ("added", "moved", "cancelled")}
        for update in result.updates
        for source in [timetable.sources[update.source.name]]
    ]
    found = {
        "files": list(map(asdict, report.files)),
        "questions": [],
        "meetings": 0 if records.meetings is None else len(records.meetings),
        "rooms": len(timetable.rooms),
        "unknown_places": [
            each._asdict() | {"rows": n} for each, n in report.unknown_places.most_common()
        ],
        "unsettled_terms": records.unsettled,
        "notes": report.notes,
        "sources": sources,
        "terms": [each.source.name for each in result.updates if each.source.kind == "term"],
        "room_ids": sorted(timetable.rooms),
        "buildings": sorted(timetable.directory.buildings()),
        "freed": [each._asdict() for each in freed_by(timetable, result.before)],
        "holds": [hold._asdict() for own in holds.values() for hold in own],
        "needs_an_operator": result.needs_an_operator,
    }
    return json.dumps(found, indent=1)


@contextmanager
def errors_as_json(is_wanted: bool) -> Iterator[None]:
    """Also print an error of ours as JSON, with its questions."""
    try:
        yield
    except RoomcastError as error:
        if is_wanted:
            asked = error.questions if isinstance(error, Unanswered) else []
            questions = [asdict(each) | {"setting": each.setting} for each in asked]
            print(json.dumps({"error": str(error), "questions": questions}, indent=1))
        raise
