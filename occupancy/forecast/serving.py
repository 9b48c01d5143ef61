"""What the record keeps of a room's answer at a moment."""

from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY, on_the_clock
from occupancy.campus.rooms import Room
from occupancy.forecast.period import Period
from occupancy.forecast.planner import Planner
from occupancy.forecast.sensed import informal_headcount
from occupancy.forecast.snapshot import Snapshot, answer_in_doubt, overrides_near, period_from
from occupancy.sensors.record import ServedAnswer

_MARGIN_SECONDS = 15 * 60
"""People come early and stay on, so a booking explains at least this much before and after it."""


def served_answer(
    room: Room, at: int, snapshot: Snapshot, complete: Snapshot
) -> tuple[ServedAnswer, int]:
    """The answer, and when it may next change. `complete` is the snapshot `as_if_complete`."""
    period = period_from(room, at, snapshot)
    booked, booked_until = _is_booked(room, at, snapshot)
    answer, end = _recorded(room, at, period, snapshot.planner)._replace(booked=booked), period.end
    if not snapshot.planner.campus.is_complete(room.building):
        would_be = period_from(room, at, complete)
        answer = answer._replace(trial_headcount=would_be.air.design_headcount)
        end = min(end, would_be.end)
    return answer, min(end, booked_until)


def answer_on_a_fault(room: Room, at: int, planner: Planner) -> tuple[ServedAnswer, int]:
    """A fault of ours is served as design airflow."""
    period = answer_in_doubt(room, at, planner).period
    return _recorded(room, at, period, planner), period.end


def _recorded(room: Room, at: int, period: Period, planner: Planner) -> ServedAnswer:
    campus = planner.campus
    space = planner.space_on(room.room_id, on_the_clock(at, campus.zone).date())
    return ServedAnswer(
        basis=period.forecast.basis,
        mean_headcount=round(period.forecast.mean, 1),
        design_headcount=period.air.design_headcount,
        outdoor_air_cfm=round(period.air.cfm, 1),
        occupied=period.occupied,
        booked=False,
        building=room.building,
        co2_limit_ppm=campus.co2_limit_ppm(space.space_type),
        informal_headcount=informal_headcount(room, planner),
        trial_headcount=None,
        seats=room.room_capacity,
    )


def _is_booked(room: Room, at: int, snapshot: Snapshot) -> tuple[bool, int]:
    """Whether anything accounts for people in a room, and when that may next change."""
    planner, next_day = snapshot.planner, at + SECONDS_A_DAY
    if room.fixed_headcount:
        return True, next_day
    today = on_the_clock(at, planner.campus.zone).date()
    policy = planner.policies.of(room)
    lead, linger = 60 * policy.lead_minutes, 60 * policy.linger_minutes
    overrides, doubts = overrides_near(room, at, snapshot), planner.day(room.room_id, today).doubts
    times = [(each.start, each.end) for each in overrides if not each.closed]
    times += [(each.start + lead, each.end - linger) for each in doubts if each.has_times]
    for day in (today - ONE_DAY, today, today + ONE_DAY):
        times += [each.need[:2] for each in planner.bookings(room.room_id, day)]
    times = [(start - _MARGIN_SECONDS, end + max(linger, _MARGIN_SECONDS)) for start, end in times]
    edges = [edge for both in times for edge in both if edge > at]
    return any(start <= at < end for start, end in times), min(edges, default=next_day)
