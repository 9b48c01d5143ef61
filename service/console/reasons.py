"""Why a room gets the air that it does, through one day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from occupancy.campus.rooms import Room
from occupancy.forecast.needs import Need
from occupancy.forecast.period import Period
from occupancy.forecast.snapshot import Snapshot, needs_at
from occupancy.forecast.warnings import DOUBTS
from occupancy.sensors.record import Served
from occupancy.ventilation.room import Air
from occupancy.ventilation.spans import Span, joined_spans
from service.answers.agenda import Item, agenda
from service.answers.rooms import periods_of
from service.console.words import BASES, State, cure_for, listed, state_of


class Explained(NamedTuple):
    """A stretch of a room's day with one answer, and one reason for it."""

    start: int
    end: int
    state: State
    reason: str
    expected: float
    air: Air


class Cause(NamedTuple):
    """A warning that gives a room full air, and when it does."""

    code: str
    spans: list[Span]
    evidence: Sequence[str]
    cure: str


def explained_day(room: Room, day: dt.date, snapshot: Snapshot) -> list[Explained]:
    """The day's periods, cut wherever a booking starts or ends, so that each has one reason."""
    items, is_closed_day = agenda(room, day, snapshot), snapshot.planner.campus.is_closed(day)
    booked = [item for item in items if item.gets_air and not item.is_repeat]
    edges = {edge for item in booked for edge in (item.start, item.end)}
    margins = {item.air.start for item in booked if item.air}
    found: list[Explained] = []
    for period in periods_of(room, day, snapshot):
        state = state_of(period, is_closed_day)
        is_booked = state in ("class", "booked")
        cuts = [e for e in edges | margins if period.start < e < period.end and is_booked]
        starts = sorted([period.start, *cuts])
        for start, end in zip(starts, [*starts[1:], period.end], strict=True):
            needs = needs_at(room, start, snapshot) if is_booked else ()
            reason = _reason(period._replace(start=start), state, needs, booked)
            answer = Explained(start, end, state, reason, period.forecast.mean, period.air)
            if found and found[-1][2:] == answer[2:] and not (is_booked and start in edges):
                answer = answer._replace(start=found.pop().start)
            found.append(answer)
    return found


def as_sent(planned: Sequence[Explained], served: Sequence[Served]) -> list[Explained]:
    """The planned day, but with what the record says was sent wherever a sensor raised the air."""
    raised = [
        Explained(start, end, "raised", BASES[sent.basis], sent.mean_headcount, air)
        for start, end, sent in served
        if sent.basis.startswith("live_")
        for air in [Air(sent.design_headcount, 1, sent.outdoor_air_cfm, 0)]
    ]
    found: list[Explained] = []
    for start, end in pairwise(sorted({edge for each in (*planned, *raised) for edge in each[:2]})):
        own = next(each for each in planned if start < each.end)
        sent = (each for each in raised if each.start <= start < each.end and own.state != "raised")
        answer = next(sent, own)
        is_continued = (
            found and found[-1][2:] == answer[2:] and (answer is not own or start > own.start)
        )
        found.append(answer._replace(start=found.pop().start if is_continued else start, end=end))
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


def _reason(period: Period, state: State, needs: Sequence[Need], booked: Sequence[Item]) -> str:
    """The reason for an answer, in words. It comes from the largest need that it rests on."""
    basis, at = period.forecast.basis, period.start
    behind = [(need, [item for item in booked if item.is_behind(need)]) for need in needs]
    behind = [(need, items) for need, items in behind if items]
    if state == "full" or (period.doubts and state != "raised" and not behind):
        return DOUBTS[period.doubts[0].warning].heading
    if state == "closed":
        return "Closed by an operator" if basis == "override" else "A closed day in campus.toml"
    if "quiet" in period.forecast.warnings:
        return "Nothing booked, and the sensors find nobody"
    if any(need.kind == "full_air" for need in needs):
        return "An operator's call for full air"
    if not behind:
        return BASES[basis]

    def timing(item: Item) -> int:
        """0 if it is over, 1 if it is to come, and 2 while it is under way."""
        return 2 if item.start <= at < item.end else int(at < item.start)

    _, items = max(behind, key=lambda each: (each[0].forecast.upper, max(map(timing, each[1]))))
    latest = max(map(timing, items))
    names = listed([_named(item) for item in items if timing(item) == latest])
    return ("After ", "Ahead of ", "")[latest] + names


def _named(item: Item) -> str:
    return "an operator's booking" if item.override else item.name
