"""A zone's runs through a day, each with the room that starts it."""

import datetime as dt
from collections.abc import Sequence

from occupancy.campus.moments import ONE_DAY, start_of
from occupancy.campus.rooms import Room
from occupancy.ventilation.fans import planned_fan_hours, with_unzoned
from occupancy.ventilation.schedule import as_runs, runs_on
from occupancy.ventilation.spans import Span, joined_spans
from service.console.database_reads import raised_by_sensors
from service.console.formats import Formats
from service.console.timeline import Block, Track
from service.console.words import listed
from service.state.live import LiveState


def runs_track(rooms: Sequence[Room], day: dt.date, now: int, live: LiveState) -> Track:
    """The planned runs, and those that the record says a sensor caused."""
    snapshot, campus = live.snapshot, live.snapshot.planner.campus
    midnight, show = start_of(day, campus.zone), Formats.of(campus)
    past = Span(midnight, min(start_of(day + ONE_DAY, campus.zone), now))
    sensed = raised_by_sensors(rooms, past, live)
    causes = [(span, f"a sensor in {room_id}") for room_id, span in sensed]
    for room in rooms:
        settings = campus.zone_settings(room.zone)
        served = with_unzoned([room], snapshot.planner)
        hours = planned_fan_hours([room], [day], snapshot)
        for (each, _), own in zip(served, hours, strict=True):
            runs = as_runs([own._replace(while_open=[])], settings)
            causes += ((span, each.room_id) for span in runs)
    blocks = []
    for run in joined_spans([*runs_on(rooms, day, 1, snapshot), *(span for _, span in sensed)]):
        first = [name for span, name in causes if span.start <= run.start < span.end]
        why = f"for {listed(list(dict.fromkeys(first)))}" if first else "for the open hours"
        if not first and run.start == midnight:
            why = "from the day before"
        times = show.times(*run, day)
        blocks.append(Block(*run, "run", times, f"Runs {times}, {why}"))
    return Track([], blocks)
