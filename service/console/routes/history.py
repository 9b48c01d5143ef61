"""Every change, who made it, and its undo where there can be one."""

import datetime as dt
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, NamedTuple

from fastapi import Query, Request, Response

from occupancy.bookings.deciding import undecide
from occupancy.bookings.holds import undismissed
from occupancy.bookings.overrides import Override
from occupancy.bookings.timetable import Change, Timetable
from occupancy.errors import StorageError
from occupancy.history import OverrideChange
from service.changes.overrides import delete_override, put_override
from service.console import lowering
from service.console.formats import Formats
from service.console.forms import Posted, Values, log_write
from service.console.rendering import page, redirect
from service.console.store_writes import change_timetable
from service.console.words import described
from service.state.live import LiveState
from service.web.access import Access, operator_name
from service.web.dependencies import CampusSnapshot, Live, Now
from service.web.routing import page_router

router, writes = page_router(Access.READ), page_router(Access.WRITE)
ROUTERS = (router, writes)

_LINES_A_PAGE = 50


class _Line(NamedTuple):
    made: int
    author: str
    what: str
    note: str = ""
    undo: Values | None = None
    """What a form sends to undo it."""


@router.get("/history")
def history_page(
    request: Request,
    live: Live,
    snapshot: CampusSnapshot,
    now: Now,
    number: Annotated[int, Query(alias="page", ge=1, le=10_000)] = 1,
) -> Response:
    timetable, last = snapshot.planner.timetable, number * _LINES_A_PAGE
    lines = [*_of_the_store(timetable), *_of_models(live)]
    with suppress(StorageError):  # the page says that the database is failing
        lines += _of_the_database(live, last + 1, now)
    lines.sort(key=lambda line: -line.made)
    shown = {"lines": lines[last - _LINES_A_PAGE : last], "has_more": len(lines) > last}
    return page(request, "history", number=number, troubles=list(live.troubles), **shown)


@writes.post("/history")
def undo(request: Request, live: Live, _: CampusSnapshot, now: Now, values: Posted) -> Response:
    undo_it = _undo_override if "change" in values else _undo_in_the_store
    return undo_it(request, live, values, now) or redirect(request, "history", done="undone")


def _of_the_store(timetable: Timetable) -> Iterator[_Line]:
    standing, seen = {each.id: each for each in timetable.decisions}, set[object]()
    for made, author, what, decision_id, dismissal in reversed(timetable.history):
        line, is_latest = _Line(made, author, what), (decision_id, dismissal) not in seen
        seen.add((decision_id, dismissal))
        if is_latest and (decision := standing.get(decision_id)):
            is_overruled = decision.is_overruled_by(timetable.campus_file)
            note = "campus.toml overrules it." if is_overruled else ""
            line = line._replace(note=note, undo={"decision": decision_id})
        elif is_latest and dismissal and undismissed(timetable, *dismissal) != timetable:
            line = line._replace(undo={"source": dismissal[0], "doubt": dismissal[1]})
        yield line


def _of_models(live: LiveState) -> Iterator[_Line]:
    for version in reversed(live.store.models.numbers()):
        with suppress(StorageError):
            made = dt.datetime.fromisoformat(live.store.models.manifest(version)["created"])
            note = "It is served." if live.model and live.model.version == version else ""
            yield _Line(int(made.timestamp()), "A fit", f"Trained model {version}.", note)


def _of_the_database(live: LiveState, count: int, now: int) -> Iterator[_Line]:
    stored, show = live.stored_overrides(), Formats.of(live.snapshot.planner.campus)
    for number, made, author, what, change in live.database.history.latest(count):
        if not change:
            yield _Line(made, author, what)
            continue
        reason = next(each for each in (change.after, change.before) if each).reason
        undo = {"change": str(number)} if _can_undo(change, stored, now) else None
        yield _Line(made, author, _in_words(change, show), reason, undo)


def _in_words(change: OverrideChange, show: Formats) -> str:
    before, after = (each and described(each, show) for each in change)
    if before and after:
        return f"Changed {before} to {after}."
    return f"Made {after}." if after else f"Undid {before}."


def _can_undo(change: OverrideChange, stored: Mapping[str, Override], now: int) -> bool:
    """Whether this is still the override's last change, and the override is not over."""
    both = [each for each in change if each]
    return stored.get(both[0].id) == change.after and any(now < each.end for each in both)


def _undo_override(request: Request, live: LiveState, values: Values, now: int) -> Response | None:
    stored, number = live.stored_overrides(), values["change"]
    found = live.database.history.numbered(int(number[:18])) if number.isdecimal() else None
    if not (found and (change := found.override) and _can_undo(change, stored, now)):
        return redirect(request, "history", done="gone")
    lowered = lowering.by_override(change.after, change.before, now, live)
    question = f"Undo this? {_in_words(change, Formats.of(live.snapshot.planner.campus))}"
    if asked := lowering.asked_first(request, values, question, lowered, "history"):
        return asked
    if change.before:
        put_override(change.before, operator_name(request), live)
    elif change.after:
        delete_override(change.after.id, operator_name(request), live)
    log_write(request, "undo", change=found.number)
    return None


def _undo_in_the_store(
    request: Request, live: LiveState, values: Values, now: int
) -> Response | None:
    dismissal = values.get("source", ""), values.get("doubt", "")

    def change(timetable: Timetable) -> Timetable | Response:
        decision_id = values.get("decision")
        undone = (
            undecide(timetable, decision_id) if decision_id else undismissed(timetable, *dismissal)
        )
        own = (e for e in undone.history if decision_id == e.decision or e.dismissal == dismissal)
        if not (what := [each.what for each in own]) or undone == timetable:
            return redirect(request, "history", done="gone")
        lowered = lowering.by_timetable(undone, timetable.rooms if decision_id else (), now, live)
        asked = lowering.asked_first(request, values, f"Undo this? {what[-1]}", lowered, "history")
        return asked or undone.noting(Change(now, operator_name(request), f"Undid: {what[-1]}"))

    if not (asked := change_timetable(live, change, "overrule it in campus.toml")):
        log_write(request, "undo", id=values.get("decision") or dismissal[1])
    return asked
