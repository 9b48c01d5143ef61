"""The kind of feed `25live`: CollegeNET's `rm_reservations.json` and `spaces.json`.

Its JSON is made from XML, so a list of one is a bare object, an empty list is left out, and a
missing number is an empty string.
"""

import asyncio
import datetime as dt
import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from occupancy.campus.settings.feeds import Timeout, WebSettings
from occupancy.meeting import MAX_PEOPLE
from occupancy.storage.feed_checks import Validators
from training.inputs.events import (
    DayWindow,
    Event,
    FeedError,
    blank_booking,
    check_count,
    flawed,
    kind_of,
    timed,
)
from training.inputs.feeds.client import Address, NotFound, address_of, fetch
from training.inputs.feeds.protocol import Feed, FeedRoom, Listing
from training.inputs.outcome import sentence

_CANCELLED_DATE = "99"
_CANCELLED_STATES = ("cancelled", "canceled")
_SCRIPT_GUARD = b")]}',"
"""25Live puts this before the JSON that it sends to its own pages."""
_MINUTE = dt.timedelta(minutes=1)

Record = dict[str, Any]


class TwentyFiveLive(Feed, WebSettings):
    timeout_seconds: Timeout = 60

    def address(self) -> Address:
        return address_of(self)

    async def fetch(self, window: DayWindow, known: Validators | None) -> Listing | None:
        """Fetch the whole window in one reply, since some instances get paging wrong."""
        first, last = window.days
        query = {"start_dt": f"{first:%Y%m%d}", "end_dt": f"{last:%Y%m%d}"}
        reply = await fetch(self.address().under("rm_reservations.json", query), known)
        if reply.body is None:
            return None
        events = await asyncio.to_thread(_events, reply.body, window)
        listing = Listing(events, last, validators=reply.validators)
        try:
            return replace(listing, rooms=await self._spaces() if self.complete else None)
        except NotFound:
            return listing
        except FeedError as error:  # the bookings are still of use
            return replace(listing, rooms_failure=f"spaces.json failed: {sentence(error)}")

    async def _spaces(self) -> list[FeedRoom]:
        """The short and the formal name of each room that the account can see."""
        reply = await fetch(self.address().under("spaces.json", {}))
        if not (spaces := _records(reply.body or b"", "spaces", "space")):
            raise FeedError("it lists no rooms")
        return [FeedRoom(_text(each, "space_name"), _text(each, "formal_name")) for each in spaces]


def _events(body: bytes, window: DayWindow) -> list[Event]:
    reservations = _records(body, "space_reservations", "space_reservation")
    check_count(len(reservations))
    events, seen = [], set()
    for reservation in reservations:
        for space in _listed(reservation.get("spaces")) or [{}]:
            event = _event(reservation, space, window)
            if proof := _identity(reservation, event):
                if (event, proof) in seen:
                    continue
                seen.add((event, proof))
            events.append(event)
    return events


def _records(body: bytes, outer: str, inner: str) -> list[Record]:
    try:
        listing = json.loads(body.removeprefix(_SCRIPT_GUARD))[outer] or {}
        records = _listed(listing.get(inner))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if body.lstrip().startswith(b"<"):
            raise FeedError(
                "it sent a web page, such as a sign-in page. Check the address, and that the "
                "account is a local one that has not expired"
            ) from None
        raise FeedError("its reply is cut short, or is not 25Live's JSON") from None
    if _count(listing, "page_count") > 1 or _count(listing, "total_results") > len(records):
        raise FeedError("it sent only the first of several pages, though none were asked for")
    return records


def _listed(value: Any) -> list[Record]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, dict)]


def _event(reservation: Record, space: Record, window: DayWindow) -> Event:
    details = next(iter(_listed(reservation.get("event"))), {})
    expected, registered = _count(details, "expected_count"), _count(details, "registered_count")
    event = Event(
        place=_text(space, "space_name"),
        booking=blank_booking(_kind(_text(details, "event_type_name")), expected, registered),
        key=_text(details, "event_id") or _text(reservation, "reservation_id"),
        other_name=_text(space, "formal_name"),
        is_cancelled=_text(reservation, "reservation_state") == _CANCELLED_DATE
        or _text(details, "state_name").lower() in _CANCELLED_STATES,
    )
    own_start, own_end = (_time(_text(details, f"event_{edge}_dt")) for edge in ("start", "end"))
    start = _time(_text(reservation, "reservation_start_dt")) or own_start
    end = _time(_text(reservation, "reservation_end_dt")) or own_end
    if not start:
        return flawed(event, "has no readable start")
    first, last = window.clock(start), window.clock(end or start)
    if own_start and own_end:
        begins, ends = window.clock(own_start), window.clock(own_end)
        if first <= begins < ends <= last and (first, last) != (begins, ends):
            booking = event.booking._replace(
                setup_minutes=(begins - first) // _MINUTE, takedown_minutes=(last - ends) // _MINUTE
            )
            event = event._replace(booking=booking)
    return timed(event, start, end or start, window)


def _identity(reservation: Record, event: Event) -> str:
    """What shows two equal events to be one, as when a night's booking comes for both its days."""
    if number := _text(reservation, "reservation_id") or event.key:
        return number
    is_overnight = event.booking.start.date() != event.booking.end.date()
    return repr(reservation) if is_overnight else ""


_kind = lru_cache(maxsize=1024)(kind_of)


def _text(record: Record, name: str) -> str:
    value = record.get(name)
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _count(record: Record, name: str) -> int:
    """A field as a number of people; 0 if it is anything else."""
    try:
        count = float(_text(record, name) or 0)
    except ValueError:
        return 0
    return round(count) if 0 < count <= MAX_PEOPLE else 0


def _time(text: str) -> dt.datetime | None:
    try:
        return dt.datetime.fromisoformat(text)
    except ValueError:
        return None
