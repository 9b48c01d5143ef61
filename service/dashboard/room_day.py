"""One room's day in full: each answer with its reason, and the charts of people and CO2."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.campus.settings.policy import Policy
from occupancy.forecast.period import Period
from occupancy.forecast.warnings import DOUBTS
from occupancy.sensors.readings import Kind, Series, of_the_room
from occupancy.sensors.record import Served
from occupancy.ventilation.room import Air
from occupancy.ventilation.spans import Span, joined_spans
from service.dashboard.agenda import Item
from service.dashboard.axis import Axis
from service.dashboard.chart import Chart, Step
from service.dashboard.words import BASES, State, cure_for, listed, state_of


class Answer(NamedTuple):
    start: int
    end: int
    state: State
    reason: str
    expected: float
    air: Air


class Cause(NamedTuple):
    code: str
    spans: list[Span]
    evidence: Sequence[str]
    cure: str


def answers(
    periods: Sequence[Period], items: Sequence[Item], policy: Policy, is_closed_day: bool
) -> list[Answer]:
    """The day's periods, cut wherever a booking starts or ends, so that each has one reason."""
    booked = [item for item in items if item.kind != "closed" and not item.is_repeat]
    edges = {edge for item in booked for edge in (item.start, item.end)}
    found: list[Answer] = []
    for period in periods:
        state = state_of(period, is_closed_day)
        cuts = [e for e in edges if period.start < e < period.end and state in ("class", "booked")]
        starts = sorted([period.start, *cuts])
        for start, end in zip(starts, [*starts[1:], period.end], strict=True):
            reason = _reason(period._replace(start=start, end=end), state, booked, policy)
            answer = Answer(start, end, state, reason, period.forecast.mean, period.air)
            is_new_booking = start in edges and state in ("class", "booked")
            if found and found[-1][2:] == answer[2:] and not is_new_booking:
                answer = answer._replace(start=found.pop().start)
            found.append(answer)
    return found


def causes(room: Room, periods: Sequence[Period]) -> list[Cause]:
    """The day's doubts by their warning, each with when it holds."""
    spans, evidence = defaultdict(list), defaultdict[str, dict[str, None]](dict)
    for period in periods:
        for doubt in (each for each in period.doubts if each.is_a_concern):
            spans[doubt.warning].append(Span(period.start, period.end))
            evidence[doubt.warning][doubt.evidence] = None
    return [
        Cause(code, joined_spans(own), list(evidence[code]), cure_for(code, [room]))
        for code, own in spans.items()
    ]


def people_chart(
    axis: Axis, seats: int, shown: Sequence[Answer], served: Sequence[Served], counts: Series | None
) -> Chart:
    recorded = [Step(each.start, each.end, each.answer.design_headcount) for each in served]
    heights = [
        seats,
        *(each.air.design_headcount for each in shown),
        *(step.height for step in recorded),
    ]
    chart = Chart(axis, max(*heights, counts.values.max() if counts else 0))
    for name, is_full in (("air", False), ("full", True)):
        own = [each for each in shown if (each.state == "full") == is_full]
        chart.area(name, [Step(each.start, each.end, each.air.design_headcount) for each in own])
    chart.limit("limit", seats)
    expected = [each for each in shown if each.expected and each.state != "full"]
    chart.levels("expected", [Step(each.start, each.end, each.expected) for each in expected])
    chart.levels("recorded", [step for step in recorded if _differs(step, shown)])
    if counts:
        chart.dots("measured", counts)
    return chart


def co2_chart(axis: Axis, co2: Series, limit_ppm: int) -> Chart:
    chart = Chart(axis, max(limit_ppm, co2.values.max()))
    chart.limit("limit", limit_ppm)
    chart.dots("measured", co2.where(co2.values <= limit_ppm))
    chart.dots("over", co2.where(co2.values > limit_ppm))
    return chart


def by_kind(series: Sequence[Series]) -> Mapping[Kind, Series]:
    """A room's sensors of each kind together."""
    return {each.kind: of_the_room(each.room_id, each.kind, series) for each in series}


def _differs(recorded: Step, shown: Sequence[Answer]) -> bool:
    middle = (recorded.start + recorded.end) // 2
    return any(
        a.start <= middle < a.end and a.air.design_headcount != recorded.height for a in shown
    )


def _reason(period: Period, state: State, booked: Sequence[Item], policy: Policy) -> str:
    basis = period.forecast.basis
    present = [item for item in booked if item.start <= period.start < item.end]
    if state == "full" or (period.doubts and state != "raised" and not present):
        return DOUBTS[period.doubts[0].warning].heading
    if any(item.override_id and item.is_at_design for item in present):
        return "An operator's call for full air"
    if state == "closed":
        return "Closed by an operator" if basis == "override" else "A closed day in campus.toml"
    if "quiet" in period.forecast.warnings:
        return "Nothing booked, and the sensors find nobody"
    if state not in ("class", "booked"):
        return BASES[basis]
    coming = [i for i in booked if 0 < i.start - period.start <= 60 * policy.lead_minutes]
    ended = [item for item in booked if item.end <= period.start]
    most = sum(item.forecast.upper for item in present)
    if present and most >= period.forecast.upper:
        return listed([_named(item) for item in present])
    if any(item.forecast.upper >= period.forecast.upper for item in coming) or not ended:
        return f"Ahead of {listed([_named(item) for item in coming]) or 'the next booking'}"
    return f"After {_named(max(ended, key=lambda item: item.end))}"


def _named(item: Item) -> str:
    return "an operator's booking" if item.override_id else item.name
