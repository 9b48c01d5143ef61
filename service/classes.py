"""Answers for classes that a request describes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast
from weakref import WeakKeyDictionary

from pydantic import with_config
from typing_extensions import TypedDict

from occupancy.campus.rooms import Room
from occupancy.errors import BadInput
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import NO_TIME, Forecast, Meeting, every_seat
from occupancy.model.fitted import Model, Published
from occupancy.names import slug
from occupancy.ventilation.room import M2_PER_FT2, Space, describe_space
from service import fields
from service.answers import Answer, answer
from service.logs import log_fault
from service.problems import MAX_ERRORS, FieldError, unknown, wrong_fields


@with_config(fields.STRICT)
class ClassQuestion(TypedDict, total=False):
    """One meeting, in the section columns. Only `room_capacity` or a known room is needed."""

    room_capacity: fields.Seats | None
    room_id: fields.Text | None
    building: fields.Text | None
    room: fields.Text | None
    campus: fields.Text | None
    term: fields.Term | None
    subject: fields.Text | None
    course_number: fields.Text | None
    section: fields.Text | None
    acad_group: fields.Text | None
    level: fields.Level | None
    component: fields.Component | None
    days: fields.Days | None
    start_time: fields.StartTime | None
    end_time: fields.EndTime | None
    start_date: fields.Date | None
    end_date: fields.Date | None
    date: fields.Date | None
    enrollment_cap: fields.People | None
    enrollment: fields.People | None
    weekly_hours: fields.WeeklyHours | None
    area_ft2: fields.Area | None
    area_m2: fields.Area | None
    space_type: fields.SpaceType | None
    model: Published | None


_OF_THE_ROOM = (
    *("room_id", "campus", "building", "room"),
    *("room_capacity", "space_type", "area_ft2", "area_m2"),
)
_Places = dict[object, tuple[Room, Space]]
_PLACES: WeakKeyDictionary[Planner, _Places] = WeakKeyDictionary()
"""Requests name the same rooms again and again, so each is looked up once for a timetable."""
_MAX_PLACES = 10_000


class _WrongField(BadInput):
    """Its arguments are the field and the cure."""


def answer_classes(
    questions: Sequence[ClassQuestion], snapshot: Snapshot, position: str = ""
) -> list[Answer]:
    """In order. `position` is the pattern that errors put before a field, like `classes[{}].`."""
    meetings, spaces, errors = [], [], []
    by_model: dict[Published | None, list[int]] = {}
    planner, places = snapshot.planner, _PLACES.setdefault(snapshot.planner, {})
    for index, question in enumerate(questions):
        try:
            meeting, space = _describe(question, planner, places)
        except _WrongField as error:
            field, message = error.args
            errors.append(FieldError(field=position.format(index) + field, message=message))
            if len(errors) == MAX_ERRORS:
                break
        else:
            meetings.append(meeting)
            spaces.append(space)
            by_model.setdefault(question.get("model"), []).append(index)
    if errors:
        raise wrong_fields(errors)

    forecasts: dict[int, Forecast] = {}
    for name, indexes in by_model.items():
        found = _forecast(planner.model, name, [meetings[index] for index in indexes])
        forecasts.update(zip(indexes, found, strict=True))
    return [answer(forecasts[index], space, snapshot) for index, space in enumerate(spaces)]


def _forecast(model: Model, name: Published | None, meetings: list[Meeting]) -> list[Forecast]:
    try:
        return model.published(name, meetings) if name else model.forecast(meetings)
    except BadInput:
        raise
    except Exception:
        log_fault("forecast_failed")
        return [every_seat(meeting.room_capacity, "fault") for meeting in meetings]


def _describe(question: ClassQuestion, planner: Planner, places: _Places) -> tuple[Meeting, Space]:
    get = cast("dict[str, Any]", question).get
    said = (get("component") == "lab", *map(get, _OF_THE_ROOM))
    if (place := places.get(said)) is None:
        if len(places) >= _MAX_PLACES:
            places.clear()
        place = places[said] = _place(planner, said)
    room, space = place
    start, end = get("start_time"), get("end_time")
    meeting = Meeting(
        room.room_capacity,
        room.seats_estimated,
        room.room_id,
        room.building,
        room.campus,
        get("term") or "",
        get("subject") or "",
        get("course_number") or "",
        get("acad_group") or "",
        get("level") or "",
        get("component") or "",
        get("days") or "",
        NO_TIME if start is None else start,
        NO_TIME if end is None else end,
        get("start_date"),
        get("end_date"),
        get("enrollment_cap") or 0,
        get("enrollment") or 0,
        True,
        get("weekly_hours") or room.weekly_hours,
        get("date"),
    )
    return meeting, space


def _place(planner: Planner, said: tuple[Any, ...]) -> tuple[Room, Space]:
    """The room that is asked about: what the request says, over what the campus knows of it."""
    is_lab, room_id, campus, building, number, seats, space_type, area_ft2, area_m2 = said
    if area_ft2 and area_m2:
        raise _WrongField("area_m2", "Give the area in one unit only.")
    building = planner.campus.building(building or "")
    name = room_id or (slug(building, number) if number else "")
    known = planner.directory.room_at(campus or "", name)
    if not (known or seats):
        missing = unknown("room", name, planner.timetable.rooms) + " " if name else ""
        raise _WrongField("room_capacity", f"{missing}Give the room's seats, or name a known room.")
    room = known or Room(name, building, number or "", seats, campus=campus or "")
    room = replace(
        room,
        room_capacity=seats or room.room_capacity,
        seats_estimated=room.seats_estimated and not seats,
        space_type=space_type or room.space_type,
        area_ft2=area_ft2 or (area_m2 or 0) / M2_PER_FT2 or room.area_ft2,
        hosts_labs=room.hosts_labs or is_lab,
    )
    return room, describe_space(room, planner.campus.rates)
