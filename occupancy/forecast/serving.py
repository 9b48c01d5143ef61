"""What the record keeps of a room's answer at a moment."""

from dataclasses import replace

from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.planner import Planner
from occupancy.forecast.sensor_rules import informal_headcount
from occupancy.forecast.snapshot import Snapshot, overrides_near, period_from
from occupancy.meeting import Forecast, every_seat
from occupancy.sensors.record import ServedAnswer
from occupancy.ventilation.room import design_headcount, outdoor_air

_MARGIN_SECONDS = 15 * 60
"""People come early and stay on, so a booking explains at least this much before and after it."""
_RETRY_SECONDS = 60


def on_trial(planner: Planner) -> Planner:
    """A planner for which every building is declared complete."""
    campus = planner.campus.model_copy(update={"timetable_complete": True})
    trial = Planner(replace(planner.timetable, campus=campus), planner.model)
    trial.bookings = planner.bookings  # they are the same, and the costly part of a plan
    return trial


def served_answer(
    room: Room, at: int, snapshot: Snapshot, trial: Snapshot
) -> tuple[ServedAnswer, int]:
    """The answer, and when it may next change. `trial` is the snapshot on `on_trial`'s planner."""
    campus = snapshot.planner.campus
    _, end, forecast, occupied = period_from(room, at, snapshot)
    booked, booked_until = _is_booked(room, at, snapshot)
    answer = _answer(room, at, forecast, snapshot.planner)._replace(
        occupied=occupied, booked=booked
    )
    if not campus.is_complete(room.building):
        would_be = period_from(room, at, trial)
        people = design_headcount(would_be.forecast.upper, campus.safety_multiplier)
        answer, end = answer._replace(trial_headcount=people), min(end, would_be.end)
    return answer, min(end, booked_until)


def answer_on_a_fault(room: Room, at: int, planner: Planner) -> tuple[ServedAnswer, int]:
    """A fault of ours is served as a full room."""
    return _answer(room, at, every_seat(room.room_capacity, "fault"), planner), at + _RETRY_SECONDS


def _answer(room: Room, at: int, forecast: Forecast, planner: Planner) -> ServedAnswer:
    campus = planner.campus
    space = planner.space_on(room.room_id, on_the_clock(at, campus.zone).date())
    people = design_headcount(forecast.upper, campus.safety_multiplier)
    return ServedAnswer(
        basis=forecast.basis,
        mean_headcount=round(forecast.mean, 1),
        design_headcount=people,
        outdoor_air_cfm=round(sum(outdoor_air(people, space, campus.safety_multiplier)), 1),
        occupied=True,
        booked=False,
        building=room.building,
        co2_limit_ppm=campus.co2_limit_ppm(space.space_type),
        informal_headcount=informal_headcount(room, campus),
        trial_headcount=None,
    )


def _is_booked(room: Room, at: int, snapshot: Snapshot) -> tuple[bool, int]:
    """Whether anything accounts for people in a room, and when that may next change."""
    planner, next_day = snapshot.planner, at + SECONDS_A_DAY
    if room.fixed_headcount:
        return True, next_day
    today = on_the_clock(at, planner.campus.zone).date()
    times = [
        (each.start, each.end) for each in overrides_near(room, at, snapshot) if each.headcount
    ]
    for day in (today - ONE_DAY, today, today + ONE_DAY):
        times += [each.period[:2] for each in planner.bookings(room.room_id, day)]
        doubts = planner.doubts(room.room_id, day)
        times += [each.period[:2] for each in doubts if each.doubt.end_time >= 0]
    after = max(60 * planner.campus.linger_minutes, _MARGIN_SECONDS)
    times = [(start - _MARGIN_SECONDS, end + after) for start, end in times]
    edges = [edge for both in times for edge in both if edge > at]
    return any(start <= at < end for start, end in times), min(edges, default=next_day)
