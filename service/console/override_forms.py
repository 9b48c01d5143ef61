"""The forms that book, close and give full air: from their boxes to an override, and back."""

import datetime as dt
from dataclasses import replace
from itertools import count
from typing import Literal, NotRequired

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from occupancy.bookings.overrides import EVERY_BUILDING, MAX_OVERRIDE_DAYS, Override
from occupancy.campus.moments import ONE_DAY, SECONDS_A_DAY
from occupancy.forecast.snapshot import Snapshot
from occupancy.meeting import MINUTES_A_DAY
from service.changes.overrides import OverrideBody, checked_override
from service.console.formats import Formats
from service.console.forms import Values, filled_in, fingerprint
from service.requests import fields
from service.requests.bodies import validated
from service.requests.lookup import find_room
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState

ID_PREFIX = "console-"
_GONE = "What you meant to edit has been undone."


class _BookingForm(TypedDict):
    room_id: fields.Text
    date: fields.Date
    start: fields.StartTime
    end: fields.EndTime
    headcount: fields.Seats
    reason: NotRequired[fields.Text]


class _DaysForm(TypedDict):
    scope: Literal["room", "zone", "building", "campus"]
    room_id: NotRequired[fields.Text]
    zone: NotRequired[fields.Text]
    building: NotRequired[fields.Text]
    excepted: NotRequired[str]
    date: fields.Date
    last_date: NotRequired[fields.Date]
    start: NotRequired[fields.StartTime]
    end: NotRequired[fields.EndTime]
    reason: NotRequired[fields.Text]


_BOOKING, _DAYS = TypeAdapter(_BookingForm), TypeAdapter(_DaysForm)


def first_values(query: Values, now: int, live: LiveState) -> Values:
    """A form's first values: those of the override to edit; or today, and what the link gives."""
    show = Formats.of(live.snapshot.planner.campus)
    if "id" not in query:
        return {"date": str(show.date(now))} | query
    if not (old := live.stored_overrides().get(query["id"])):
        raise Problem(404, _GONE)
    facts = {
        "id": old.id,
        "headcount": str(old.headcount),
        "excepted": ", ".join(old.excepted),
        "reason": old.reason,
    }
    return filled_in(facts | _place_boxes(old) | _time_boxes(old, show))


def booking_body(values: Values) -> OverrideBody:
    form = validated(_BOOKING, values)
    start, end = _at(form["date"], form["start"]), _at(form["date"], form["end"])
    if end == start:
        raise wrong_field("end", "It must differ from the start.")
    if end < start:
        end += ONE_DAY
    return {
        "room_id": form["room_id"],
        "start": start,
        "end": end,
        "headcount": form["headcount"],
        "reason": form.get("reason", ""),
    }


def closure_body(values: Values, snapshot: Snapshot) -> OverrideBody:
    form = validated(_DAYS, values)
    body = _over_days(form)
    body["closed"] = True
    if "building" in body:
        body["except"] = _room_ids(form.get("excepted", ""), snapshot)
    return body


def full_air_body(values: Values) -> OverrideBody:
    body = _over_days(validated(_DAYS, values))
    body["full_air"] = True
    return body


def place_box(values: Values) -> str:
    """The box that names the place."""
    return scope if (scope := values.get("scope", "")) in ("zone", "building") else "room_id"


def old_and_new(
    body: OverrideBody, values: Values, now: int, live: LiveState
) -> tuple[Override | None, Override]:
    """The override that a form edits, if any, and the form's own.

    A new one's id comes from its content, so sent twice it is stored once.
    """
    if not live.snapshot.planner.campus.timezone:
        raise wrong_field("date", "Set the time zone in Settings first, or no time is certain.")
    new, stored = checked_override("", body, live.snapshot), live.stored_overrides()
    if new.end <= now:
        raise wrong_field("date", "That time is already over.")
    if "id" in values:
        if not (old := stored.get(values["id"])) or old.closed != new.closed:
            raise wrong_field("date", _GONE)
        return old, replace(new, id=old.id)
    ids = (f"{ID_PREFIX}{fingerprint(content_of(new), attempt)}" for attempt in count())
    free = next(each for each in ids if content_of(stored.get(each, new)) == content_of(new))
    return None, replace(new, id=free)


def content_of(override: Override) -> Override:
    """An override with only what its form says, to tell whether two are the same."""
    return replace(override, id="", known=frozenset(), reached=(), author="", made=0)


def _over_days(form: _DaysForm) -> OverrideBody:
    first, last = form["date"], form.get("last_date", form["date"])
    if last < first:
        raise wrong_field("last_date", "It is before the first day.")
    if (last - first).days >= MAX_OVERRIDE_DAYS:
        limit = f"It lasts {MAX_OVERRIDE_DAYS} days at most"
        raise wrong_field(
            "last_date", f"{limit}. To close for longer, use `closed` in campus.toml."
        )
    start, end = _at(first, form.get("start", 0)), _at(last, form.get("end") or MINUTES_A_DAY)
    if end <= start:
        raise wrong_field("end", "It must be after the start.")
    body = OverrideBody(start=start, end=end, reason=form.get("reason", ""))
    if form["scope"] == "campus":
        body["building"] = EVERY_BUILDING
    elif form["scope"] == "building":
        if form.get("building", EVERY_BUILDING) == EVERY_BUILDING:
            raise wrong_field("building", "Choose a building.")
        body["building"] = form["building"]
    elif form["scope"] == "zone":
        if "zone" not in form:
            raise wrong_field("zone", "Choose a zone.")
        body["zone"] = form["zone"]
    elif "room_id" in form:
        body["room_id"] = form["room_id"]
    else:
        raise wrong_field("room_id", "Fill this in.")
    return body


def _room_ids(names: str, snapshot: Snapshot) -> list[str]:
    try:
        return [find_room(name, snapshot).room_id for name in names.split(",") if name.strip()]
    except Problem as problem:
        raise wrong_field("excepted", str(problem)) from None


def _at(day: dt.date, minute: str | int) -> dt.datetime:
    return dt.datetime.combine(day, dt.time()) + dt.timedelta(minutes=int(minute))


def _place_boxes(override: Override) -> Values:
    if override.room_id:
        return {"scope": "room", "room_id": override.room_id}
    if override.zone:
        return {"scope": "zone", "zone": override.zone}
    if override.building == EVERY_BUILDING:
        return {"scope": "campus"}
    return {"scope": "building", "building": override.building}


def _time_boxes(override: Override, show: Formats) -> Values:
    """An override's days and times. A form that takes several days leaves a midnight empty."""
    date, start = show.field(override.start).split("T")
    last_date, end = show.field(override.end).split("T")
    if override.closed or override.full_air:
        last_date = str(show.date(override.end - 1))
        start, end = ("" if each == "00:00" else each for each in (start, end))
    elif override.end - override.start >= SECONDS_A_DAY:
        raise Problem(409, "It lasts a day or more, so change it through the API, or undo it.")
    return {"date": date, "start": start, "last_date": last_date, "end": end}
