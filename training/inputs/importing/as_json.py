"""An import's report as JSON, for the console and for scripts."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from occupancy.bookings.holds import holds_by_source
from occupancy.errors import RoomcastError
from training.inputs.importing.importer import Import
from training.inputs.tables.questions import Unanswered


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
        questions = error.questions if isinstance(error, Unanswered) else []
        if is_wanted:
            print(
                json.dumps(
                    {"error": str(error), "questions": list(map(asdict, questions))}, indent=1
                )
            )
        raise
