"""What is still to be had: each step is tried on a copy of the timetable or of the answers."""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from occupancy.arrays import Flags
from occupancy.bookings.source import Source
from occupancy.bookings.timetable import Timetable
from occupancy.campus.rooms import Room
from occupancy.campus.settings.campus import CampusSettings
from occupancy.campus.settings.feeds import FeedSettings
from occupancy.model.attendance import OPENING_DAYS
from occupancy.replay.air_handlers import AirHandler
from occupancy.replay.room_hours import RoomYear
from occupancy.replay.timetable import Replay
from occupancy.ventilation.room import DEFAULT_SPACE_TYPE
from training.reports.savings.answers import Answers
from training.reports.savings.handler_saving import HandlerSaving, run_times_of
from training.reports.savings.saving import Saving, total
from training.reports.savings.weather import Outdoors

COUNTED_HALLS = 10
MIN_HALL_SEATS = 100
TURNOUT = (0.9, 0.4)
"""The upper headcount as a share of enrolment, at the most and the least, in the seven halls of
100 seats or more that Sutjarittham and others (2019) counted at UNSW. Smaller rooms were full."""
QUIET = (0.29, 0.62)
"""The least and the most of its drop-in air that following Wi-Fi saved in four lecture rooms."""
_FEED = "a complete feed"


class NextStep(NamedTuple):
    key: str
    title: str
    how: str


class Opportunity(NamedTuple):
    step: NextStep
    low: Saving | None
    """None where only the most is known."""
    high: Saving
    places: dict[str, Saving]
    """The rooms, zones or buildings that it takes, each with the most that it would add."""


class Gain(NamedTuple):
    """What a step would add on one air handler."""

    step: NextStep
    least: Saving | None
    most: list[tuple[str, Saving]]
    """By room, zone or building."""


COMPLETE = NextStep(
    "declare_complete",
    "Declare buildings complete",
    "Once the timetable holds every booking in a building, add it to `timetable_complete`. "
    "Its gaps between classes then count as vacant. `roomcast audit` shows whether it is ready.",
)
TYPED = NextStep(
    "type_rooms",
    "Give rooms a type",
    "These rooms have no `space_type`, and host enough labs to be kept at full air. The figure is "
    "for all of them proving to be classrooms; a true laboratory adds nothing.",
)
FEED = NextStep(
    "add_feed",
    "Add a complete booking feed",
    "A feed with `complete = true` covers the days between terms, and rooms that have no classes. "
    "The figure takes them to be unbooked, so any term that is not loaded would lower it.",
)
COUNTERS = NextStep(
    "count_halls",
    "Count people in the largest halls",
    "A counter that has proved itself lets a hall's air follow turnout, from a term's fourth week. "
    f"The range is for {TURNOUT[0]:.0%} down to {TURNOUT[1]:.0%} of enrolment, as measured in "
    "seven halls at UNSW.",
)
PRESENCE = NextStep(
    "sense_presence",
    "Sense presence",
    "Once its Wi-Fi, motion sensor or counter has proved itself, a quiet room gets no drop-in air. "
    f"See `roomcast collect`. The range is for {QUIET[0]:.0%} to {QUIET[1]:.0%} less of it, as "
    "with the Wi-Fi of four lecture rooms in Singapore and Dublin.",
)
RUN_TIMES = NextStep(
    "stop_when_vacant",
    "Stop air handlers while their rooms are vacant",
    "Set `stop_when_vacant` for a zone, and let its controller follow Roomcast's run times. "
    "Check first that none of its rooms must have air when empty.",
)


class _TimetableChange(NamedTuple):
    """A change to the timetable, on top of those before it."""

    step: NextStep
    replay: Replay
    cures: tuple[str, ...]
    """The reasons for full air that it can remove."""
    place: Callable[[Room], str]


class Opportunities:
    """Tries each step on one air handler at a time."""

    def __init__(self, answers: Answers, handlers: list[AirHandler], outdoors: Outdoors) -> None:
        self._answers, self._outdoors = answers, outdoors
        self._settled = _settled_days(answers.planner.campus, answers.days)
        self._halls = _largest_halls(answers, handlers, self._settled)
        self._changes = _timetable_changes(answers) if isinstance(answers, Replay) else []

    def gains(self, outcome: HandlerSaving) -> Iterator[Gain]:
        """Changes to the timetable build on each other, and presence sensors on them all."""
        so_far = outcome
        for change in self._changes:
            if cured := _rooms_cured(change, so_far):
                gain, so_far = self._of_timetable_change(change, cured, so_far)
                yield gain
        if so_far.days.size:
            yield from _of_presence(so_far)
        if outcome.days.size:
            yield from self._of_counters(outcome)
            yield from self._of_run_times(outcome)

    def _of_timetable_change(
        self, change: _TimetableChange, cured: list[int], before: HandlerSaving
    ) -> tuple[Gain, HandlerSaving]:
        """The gain, and the air handler's saving once the change is made."""
        handler, years, replay = before.handler, list(before.years), change.replay
        for at in cured:
            room = replay.planner.timetable.rooms[handler.rooms[at].room_id]
            years[at] = replay.room_year(room, handler.clock)
        after = HandlerSaving(handler, years, self._outdoors, run_times_of(handler, replay))
        places = [change.place(handler.rooms[at]) for at in cured]
        weights = [after.by_room[at].less(before.by_room[at]).energy_kwh for at in cured]
        most = _shared_among(places, after.saving.less(before.saving), weights)
        return Gain(change.step, None, most), after

    def _of_counters(self, outcome: HandlerSaving) -> Iterator[Gain]:
        rooms, balance = outcome.handler.rooms, outcome.balance
        halls = {at: room.room_id for at, room in enumerate(rooms) if room.room_id in self._halls}
        if not halls:
            return
        counted = np.zeros((len(rooms), len(outcome.days), 1), np.float32)
        counted[list(halls)] = self._settled[outcome.days, None]
        hours = balance.hours
        enrolled_cfm = hours.enrolled_cfm * counted

        def gain(turnout: float) -> Saving:
            # Those who stay away are missing with or without a counter, and so is their heat.
            absent = (1 - turnout) * counted * (hours.enrolled_cfm > 0)
            emptier = replace(balance, hours=hours._replace(people=hours.people * (1 - absent)))
            lowered = hours.roomcast_cfm - (1 - turnout) * enrolled_cfm
            return emptier.saving_with(lowered).less(emptier.saving_with(hours.roomcast_cfm))

        least, most = map(gain, TURNOUT)
        weights = [float(enrolled_cfm[at].sum()) for at in halls]
        yield Gain(COUNTERS, least, _shared_among(halls.values(), most, weights))

    def _of_run_times(self, outcome: HandlerSaving) -> Iterator[Gain]:
        handler = outcome.handler
        if not handler.zone or handler.zone.stop_when_vacant:
            return
        stopping = handler.zone.model_copy(update={"stop_when_vacant": True})
        if (run_times := self._answers.run_times(handler.rooms, stopping)) is not None:
            gain = outcome.saving_with(run_times).less(outcome.saving)
            yield Gain(RUN_TIMES, None, [(handler.name, gain)])


def gathered(gains: Iterable[Gain]) -> list[Opportunity]:
    """Each step's gains, summed over the air handlers. A place must gain 1 kWh to be named."""
    least: dict[NextStep, list[Saving]] = defaultdict(list)
    most: dict[NextStep, dict[str, list[Saving]]] = defaultdict(lambda: defaultdict(list))
    for gain in gains:
        if gain.least is not None:
            least[gain.step].append(gain.least)
        for name, saving in gain.most:
            most[gain.step][name].append(saving)
    found = []
    for step in (COMPLETE, TYPED, FEED, PRESENCE, COUNTERS, RUN_TIMES):
        totals = {name: total(parts) for name, parts in most[step].items()}
        if places := {name: each for name, each in totals.items() if each.energy_kwh >= 1}:
            low = total(least[step]) if step in least else None
            found.append(Opportunity(step, low, total(places.values()), places))
    return found


def _rooms_cured(change: _TimetableChange, outcome: HandlerSaving) -> list[int]:
    """The positions of the rooms that have a doubt which the change may remove."""
    return [
        position
        for position, room in enumerate(outcome.handler.rooms)
        if any(reason in outcome.years[position].use.doubted_hours for reason in change.cures)
        and not (change.step is TYPED and room.space_type)
    ]


def _of_presence(outcome: HandlerSaving) -> Iterator[Gain]:
    """The gain from presence sensors, in the rooms that have classes to prove them by."""
    balance, hours = outcome.balance, outcome.balance.hours
    drop_in_cfm = hours.drop_in_cfm * hours.in_use.any(axis=(1, 2), keepdims=True)
    if drop_in_cfm.any():
        least, most = (
            balance.saving_with(hours.roomcast_cfm - share * drop_in_cfm).less(outcome.saving)
            for share in QUIET
        )
        buildings = (room.building for room in outcome.handler.rooms)
        weights = drop_in_cfm.sum(axis=(1, 2)).tolist()
        yield Gain(PRESENCE, least, _shared_among(buildings, most, weights))


def _shared_among(
    places: Iterable[str], gain: Saving, weights: list[float]
) -> list[tuple[str, Saving]]:
    """An air handler's gain, split among the places that bring it about."""
    shares = np.maximum(weights, 0)
    shares = (shares / (shares.sum() or 1)).tolist()
    return [(name, gain.times(share)) for name, share in zip(places, shares, strict=True)]


def _timetable_changes(replay: Replay) -> list[_TimetableChange]:
    timetable = replay.planner.timetable
    complete = replace(timetable, campus=_changed(timetable.campus, timetable_complete=True))
    typed = replace(complete, rooms={key: _typed(room) for key, room in timetable.rooms.items()})
    fed = _with_feed(typed, replay.days)
    unscheduled = ("outside_term", "term_not_loaded", "no_classes_in_term")
    return [
        _TimetableChange(
            COMPLETE, replay.of(complete), ("timetable_incomplete",), lambda r: r.building
        ),
        _TimetableChange(TYPED, replay.of(typed), ("laboratory",), lambda room: room.room_id),
        _TimetableChange(FEED, replay.of(fed), unscheduled, lambda room: room.building),
    ]


def _typed(room: Room) -> Room:
    return replace(room, space_type=room.space_type or DEFAULT_SPACE_TYPE)


def _with_feed(timetable: Timetable, days: list[dt.date]) -> Timetable:
    """As if a complete feed covered every room, and held nothing that is not known already."""
    feed = Source(
        _FEED, "feed", days[-1], days=(days[0], days[-1]), earlier_rooms=frozenset(timetable.rooms)
    )
    settings = FeedSettings(kind="", complete=True)
    campus = _changed(timetable.campus, feeds=timetable.campus.feeds | {_FEED: settings})
    return replace(timetable, campus=campus, sources=timetable.sources | {_FEED: feed})


def _changed(campus: CampusSettings, **settings: Any) -> CampusSettings:
    """The campus with other settings. It is made anew: a copy would keep cached values."""
    values = {name: getattr(campus, name) for name in CampusSettings.model_fields} | settings
    return CampusSettings.model_construct(campus.model_fields_set | settings.keys(), **values)


def _largest_halls(answers: Answers, handlers: list[AirHandler], settled: Flags) -> set[str]:
    """The ids of the largest halls whose air follows enrolment."""
    candidates = [
        (room, handler.clock)
        for handler in handlers
        for room in handler.rooms
        if room.room_capacity >= MIN_HALL_SEATS
    ]
    halls: set[str] = set()
    for room, clock in sorted(candidates, key=lambda each: -each[0].room_capacity):
        if len(halls) == COUNTED_HALLS:
            break
        if _follows_enrollment(answers.room_year(room, clock), settled):
            halls.add(room.room_id)
    return halls


def _follows_enrollment(year: RoomYear, days: Flags) -> bool:
    return bool(year.kinds_of_day.enrolled_cfm[year.day_kinds[days]].any())


def _settled_days(campus: CampusSettings, days: list[dt.date]) -> Flags:
    """The days on which a counter may lower a room's air: not in a term's first weeks."""
    starts = [campus.term_dates.get(campus.term_on(day), (dt.date.min,))[0] for day in days]
    return np.array(
        [(day - start).days >= OPENING_DAYS for day, start in zip(days, starts, strict=True)]
    )
