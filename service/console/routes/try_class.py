"""Try a class: what a meeting would get, without booking anything."""

import datetime as dt

from fastapi import Request, Response
from pydantic import TypeAdapter

from occupancy.campus.moments import start_of
from occupancy.campus.rooms import Room
from occupancy.forecast import rules
from occupancy.forecast.needs import Need
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.snapshot import Snapshot
from occupancy.forecast.warnings import NOTES
from occupancy.meeting import exactly
from occupancy.ventilation.room import design_air
from service.answers.predictions import ClassQuestion, answer_classes
from service.console.formats import Formats, by_number
from service.console.forms import errors_by_box, filled_in
from service.console.rendering import form_page
from service.requests.bodies import validated
from service.requests.problems import Problem, unknown, wrong_field
from service.web.access import Access
from service.web.dependencies import ModelSnapshot, Now
from service.web.routing import page_router

router = page_router(Access.READ)
ROUTERS = (router,)

_CLASS = TypeAdapter(ClassQuestion)
_BOXES = (
    *("room_id", "room_capacity", "enrollment", "enrollment_cap", "subject", "course_number"),
    *("acad_group", "level", "start_time", "date"),
)


@router.get("/try")
def try_page(request: Request, snapshot: ModelSnapshot, now: Now) -> Response:
    planner = snapshot.planner
    values = filled_in({box: request.query_params.get(box) for box in _BOXES})
    errors: dict[str, str] = {}
    answer = room = design_cfm = sent = None
    if request.query_params:
        try:
            question = validated(_CLASS, values)
            room = _named_room(question, planner)
            (answer,) = answer_classes([question], snapshot)
        except Problem as problem:
            errors = errors_by_box(problem, "room_id")
    if answer and room:
        day = question.get("date") or Formats.of(planner.campus).date(now)
        sent = _sent(room, day, question.get("start_time"), answer["upper_headcount"], snapshot)
        if "room_capacity" not in values:
            design_cfm = design_air(planner.spaces[room.room_id]).cfm
    return form_page(
        request,
        "try",
        values,
        errors,
        answer=answer,
        notes=[code for code in answer["warnings"] if code in NOTES] if answer else [],
        room=room,
        design_cfm=design_cfm,
        sent=sent,
        seats=answer and (question.get("room_capacity") or (room and room.room_capacity)),
        enrolled=answer and question.get("enrollment"),
        room_ids=sorted(planner.timetable.rooms, key=by_number),
    )


def _named_room(question: ClassQuestion, planner: Planner) -> Room | None:
    """The room that the form names, if any. An unknown name is refused, even with seats."""
    if name := question.get("room_id"):
        if room := planner.directory.room(name):
            return room
        missing = unknown("room", name, planner.timetable.rooms)
        raise wrong_field("room_id", f"{missing} For any other room, give only its seats.")
    if not question.get("room_capacity"):
        raise wrong_field("room_id", "Name a room, or give its seats.")
    return None


def _sent(room: Room, day: dt.date, minute: str | None, people: int, snapshot: Snapshot) -> Period:
    """The answer that a class would get under the room's doubts: at its time, or else at noon."""
    planner = snapshot.planner
    plan = planner.day(room.room_id, day)
    at = start_of(day, planner.campus.zone, 12 * 60 if minute is None else int(minute))
    doubts = [*snapshot.faults, *(each for each in plan.doubts if each.start <= at < each.end)]
    need = Need(at, at, exactly(people, "enrollment"), "class")
    multiplier = planner.policies.of(room).safety_multiplier
    return rules.answer(at, at, [need], doubts, (), plan.space, multiplier)
