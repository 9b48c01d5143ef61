"""Answers for classes that a request describes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, with_config
from typing_extensions import TypedDict

from occupancy.bookings.laboratories import LAB_SHARES
from occupancy.campus.rooms import MIN_FT2_A_SEAT, Room
from occupancy.errors import BadInput
from occupancy.forecast import rules
from occupancy.forecast.doubt import Doubt
from occupancy.forecast.needs import Need
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import NO_TIME, Forecast, Meeting, every_seat, exactly
from occupancy.model.fitted import TEACHERS, Model, Published
from occupancy.names import slug
from occupancy.ventilation.room import LABORATORY, M2_PER_FT2, air_for
from service.answers.rooms import Answer, answer
from service.logs import log_fault
from service.requests import fields
from service.requests.problems import MAX_ERRORS, FieldError, unknown, wrong_fields


@with_config(fields.STRICT)
class ClassQuestion(TypedDict, total=False):
    """One meeting, in the section columns. Only `room_capacity` or a known room is needed."""

    room_capacity: Annotated[
        fields.Seats | None, Field(description="The room's seats. Needed unless the room is known.")
    ]
    room_id: Annotated[
        fields.Text | None,
        Field(description="A known room, whose seats, area and type are then used."),
    ]
    building: Annotated[
        fields.Text | None, Field(description="The building. With `room`, it names a room.")
    ]
    room: Annotated[fields.Text | None, Field(description="The room's number in `building`.")]
    campus: Annotated[fields.Text | None, Field(description="The campus, where there are several.")]
    term: Annotated[fields.Term | None, Field(description="Like `2025-fall` or `Fall 2025`.")]
    subject: Annotated[fields.Text | None, Field(description="Like `BIOL`.")]
    course_number: Annotated[fields.Text | None, Field(description="Like `101`.")]
    section: Annotated[
        fields.Text | None, Field(description="Taken so that a whole row can be sent. Not used.")
    ]
    acad_group: Annotated[
        fields.Text | None, Field(description="The college or school that teaches it.")
    ]
    level: Annotated[fields.Level | None, Field(description="Like `undergraduate` or `graduate`.")]
    component: Annotated[
        fields.Component | None, Field(description="Like `lecture`, `lab` or `discussion`.")
    ]
    days: Annotated[fields.Days | None, Field(description="Like `MWF` or `TuTh`.")]
    start_time: Annotated[fields.StartTime | None, Field(description="Like `14:00` or `2:00 PM`.")]
    end_time: Annotated[fields.EndTime | None, Field(description="Like `15:15`.")]
    start_date: Annotated[
        fields.Date | None, Field(description="The class's first day, like `2025-08-25`.")
    ]
    end_date: Annotated[fields.Date | None, Field(description="The class's last day.")]
    date: Annotated[
        fields.Date | None,
        Field(description="The day asked about. Attendance needs it, a room and `start_time`."),
    ]
    enrollment_cap: Annotated[fields.People | None, Field(description="The most who may enrol.")]
    enrollment: Annotated[
        fields.People | None,
        Field(description="Taken as settled. Only basis `attendance` gives fewer people."),
    ]
    weekly_hours: Annotated[
        fields.WeeklyHours | None,
        Field(description="The hours of classes that the room holds in a week."),
    ]
    area_ft2: Annotated[
        fields.Area | None,
        Field(description="The floor area. Estimated from the seats if it is not known."),
    ]
    area_m2: Annotated[
        fields.Area | None, Field(description="The floor area, in place of `area_ft2`.")
    ]
    space_type: Annotated[
        fields.SpaceType | None,
        Field(description="Sets the air rates. Like `lecture_hall` or `laboratory`."),
    ]
    model: Annotated[
        Published | None,
        Field(description="A published regression, in place of Roomcast's own model."),
    ]


class _WrongField(BadInput):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def answer_classes(
    questions: Sequence[ClassQuestion], snapshot: Snapshot, position: str = ""
) -> list[Answer]:
    """Answer each question, in order.

    `position` is the pattern that errors put before a field, like `classes[{}].`.
    """
    planner = snapshot.planner
    meetings, rooms, errors = [], [], []
    by_model: dict[Published | None, list[int]] = {}
    for index, question in enumerate(questions):
        try:
            room = _room(question, planner)
        except _WrongField as error:
            field = position.format(index) + error.field
            errors.append(FieldError(field=field, message=str(error)))
            if len(errors) == MAX_ERRORS:
                break
        else:
            meetings.append(_meeting(question, room))
            rooms.append(room)
            by_model.setdefault(question.get("model"), []).append(index)
    if errors:
        raise wrong_fields(errors)

    forecasts: dict[int, Forecast] = {}
    for name, indexes in by_model.items():
        found = _forecast(planner.model, name, [meetings[index] for index in indexes])
        forecasts.update(zip(indexes, found, strict=True))
    return [_answer(forecasts[at], meetings[at], room, snapshot) for at, room in enumerate(rooms)]


def _forecast(model: Model, name: Published | None, meetings: list[Meeting]) -> list[Forecast]:
    """Forecast with the named published regression, or our own model. A fault gives a fallback."""
    try:
        return model.published(name, meetings) if name else model.forecast(meetings)
    except BadInput:
        raise
    except Exception:
        log_fault("forecast_failed")
        return [every_seat(meeting.room_capacity, "fault") for meeting in meetings]


def _answer(forecast: Forecast, meeting: Meeting, room: Room, snapshot: Snapshot) -> Answer:
    """A class's answer. All who are enrolled get air, unless counted attendance says fewer."""
    planner = snapshot.planner
    space, multiplier = planner.space_of(room), planner.policies.of(room).safety_multiplier
    everyone = exactly(meeting.enrollment and meeting.enrollment + TEACHERS, "enrollment")
    if forecast.basis == "fallback":
        doubts = [Doubt(warning, "") for warning in forecast.warnings]
        found = rules.answer(0, 0, [Need(0, 0, everyone, "class")], doubts, (), space, multiplier)
        return answer(found.forecast, found.air, space, snapshot)
    if meeting.enrollment and forecast.basis != "attendance":
        larger = everyone if everyone.upper > forecast.upper else forecast
        forecast = larger.at_least(everyone).at_least(forecast)
    return answer(forecast, air_for(forecast.upper, space, multiplier), space, snapshot)


def _meeting(question: ClassQuestion, room: Room) -> Meeting:
    start, end = question.get("start_time"), question.get("end_time")
    return Meeting(
        room_capacity=room.room_capacity,
        seats_estimated=room.seats_estimated,
        room_id=room.room_id,
        building=room.building,
        campus=room.campus,
        term=question.get("term") or "",
        subject=question.get("subject") or "",
        course_number=question.get("course_number") or "",
        acad_group=question.get("acad_group") or "",
        level=question.get("level") or "",
        component=question.get("component") or "",
        days=question.get("days") or "",
        start_time=NO_TIME if start is None else int(start),
        end_time=NO_TIME if end is None else int(end),
        start_date=question.get("start_date"),
        end_date=question.get("end_date"),
        enrollment_cap=question.get("enrollment_cap") or 0,
        enrollment=question.get("enrollment") or 0,
        weekly_hours=question.get("weekly_hours") or room.weekly_hours,
        date=question.get("date"),
    )


def _room(question: ClassQuestion, planner: Planner) -> Room:
    """The room that is asked about: what the request says, over what the campus knows of it."""
    room, seats = _named_room(question, planner), question.get("room_capacity")
    said: dict[str, Any] = {
        "room_capacity": seats,
        "space_type": question.get("space_type"),
        "area_ft2": _area_ft2(question, seats or room.room_capacity),
        "hosts_labs": _is_laboratory(question, room, planner),
    }
    changes = {name: new for name, new in said.items() if new and new != getattr(room, name)}
    if seats and room.seats_estimated:
        changes["seats_estimated"] = False
    return replace(room, **changes) if changes else room


def _named_room(question: ClassQuestion, planner: Planner) -> Room:
    """A known room, or else a new one with the seats that the request gives."""
    campus, number = question.get("campus") or "", question.get("room") or ""
    building = planner.campus.building(question.get("building") or "")
    name = question.get("room_id") or (slug(building, number) if number else "")
    if known := planner.directory.room_at(campus, name):
        return known
    if seats := question.get("room_capacity"):
        return Room(name, building, number, seats, campus=campus)
    missing = unknown("room", name, planner.timetable.rooms) + " " if name else ""
    field = "room_id" if question.get("room_id") else "room_capacity"
    raise _WrongField(field, f"{missing}Give the room's seats, or name a known room.")


def _is_laboratory(question: ClassQuestion, room: Room, planner: Planner) -> bool:
    """Whether the class is lab work, or its room is a laboratory in the term of its date."""
    if question.get("component") in LAB_SHARES:
        return True
    day = question.get("date")
    if day is None or room.room_id not in planner.timetable.rooms:
        return False
    return planner.space_on(room.room_id, day).space_type == LABORATORY


def _area_ft2(question: ClassQuestion, seats: int) -> float:
    """The area that the request gives, or 0."""
    area_ft2, area_m2 = question.get("area_ft2"), question.get("area_m2")
    if area_ft2 and area_m2:
        raise _WrongField("area_m2", "Give the area in one unit only.")
    area = area_ft2 or (area_m2 or 0) / M2_PER_FT2
    if 0 < area < MIN_FT2_A_SEAT * seats:
        message = f"It is too small for {seats} seats. Correct it, or leave it out for an estimate."
        raise _WrongField("area_ft2" if area_ft2 else "area_m2", message)
    return area
