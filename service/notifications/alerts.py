"""What somebody must act on just now. An ordinary hold or doubt raises no alert."""

from collections.abc import Iterator
from typing import NamedTuple

from occupancy.bookings.timetable import ROOM_LIST
from occupancy.forecast.warnings import WARNINGS
from occupancy.terminal import some_names
from service.answers.source_status import source_statuses
from service.console.formats import duration
from service.console.words import TROUBLES
from service.state.live import LiveState

_PASSING_SECONDS = 5 * 60
"""A failure is given this long to pass by itself."""
_NEW_FEED_SECONDS = 3600


class Alert(NamedTuple):
    key: str
    """The same for as long as the trouble lasts, so that it is told once."""
    title: str
    body: str
    page: str = ""
    """The console's page that it links to."""
    after_seconds: int = 0
    """For how long it must last before anyone is told."""


def alerts(live: LiveState, now: int) -> Iterator[Alert]:
    for part in list(live.troubles):
        if live.timetable or part != "model":
            body = f"{TROUBLES[part]} The service's log says why."
            yield Alert(part, f"The {part} is failing", body, "", _PASSING_SECONDS)
    yield from _of_sources(live, now)
    for fault in (each for each in live.snapshot.faults if each.source):
        body = f"{fault.evidence} Every room gets full air. {WARNINGS[fault.warning].cure}."
        title = f"An update of {fault.source} is not stored"
        yield Alert(f"unstored {fault.source}", title, body, "sources", _PASSING_SECONDS)
    for room_id in sorted(live.snapshot.stuck_co2):
        meaning, cure = WARNINGS["co2_stuck"].meaning, WARNINGS["co2_stuck"].cure
        title = f"CO2 in {room_id} stays over its limit"
        yield Alert(f"co2 {room_id}", title, f"{meaning}. {cure}.", f"rooms/{room_id}")
    doubted = live.snapshot.planner.model.doubted_counters.items()
    if room_ids := sorted(room_id for room_id, doubt in doubted if doubt.reason != "unproven"):
        body = (
            f"Classes in {some_names(room_ids)} get air for everyone enrolled until it is mended."
        )
        yield Alert("counters", "A people counter is doubted", body, "audit#sensors")


def _of_sources(live: LiveState, now: int) -> Iterator[Alert]:
    timetable = live.snapshot.planner.timetable
    current = [each for each in source_statuses(timetable, now) if each["current"]]
    broken = [each["name"] for each in current if each["over_budget"]]
    if timetable.room_list_needs_an_operator:
        broken.append(ROOM_LIST)
    for name in broken:
        body = (
            "What it lost keeps its air. If the export is wrong, import a whole one. If it is "
            "right, accept it on the Sources page, or run `roomcast sources accept`."
        )
        yield Alert(f"budget {name}", f"{name} has lost too much at once", body, "sources#held")
    for each in (each for each in current if each["name"] not in broken):
        if each["age_seconds"] > 3 * each["fresh_seconds"] or each["stale"]:
            left = f"is trusted for another {duration(each['fresh_seconds'])}"
            state = "is stale" if each["stale"] else left
            body = (
                f"It is {duration(each['age_seconds'])} old, and {state}. "
                "Once stale, all that it covers gets full air. Has its export or feed stopped?"
            )
            yield Alert(f"stale {each['name']}", f"{each['name']} is getting old", body, "sources")
    for name in timetable.campus.feeds.keys() - timetable.sources.keys():
        body = "Its rooms get full air until it does. `roomcast sync` says why."
        yield Alert(
            f"stale {name}", f"{name} has never answered", body, "sources", _NEW_FEED_SECONDS
        )
