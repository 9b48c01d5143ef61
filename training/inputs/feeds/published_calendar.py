"""The kind of feed `icalendar`: a calendar that is published at an address."""

import asyncio
from typing import ClassVar

from pydantic import Field

from occupancy.campus.settings.feeds import WebSettings
from occupancy.storage.feed_checks import Validators
from training.inputs.events import DayWindow
from training.inputs.feeds.calendars import read_calendar
from training.inputs.feeds.client import Address, address_of, fetch
from training.inputs.feeds.date_limit import published_days
from training.inputs.feeds.protocol import Feed, Listing


class PublishedCalendar(Feed, WebSettings):
    may_be_one_rooms: ClassVar[bool] = True

    user_agent: str = Field("Mozilla/5.0 (Linux) Chrome/139 Roomcast", pattern="^[!-~][ -~]*$")
    """Exchange Online sends its calendars only to an agent that is like a browser's."""

    def address(self) -> Address:
        return address_of(self)._replace(agent=self.user_agent.strip())

    async def fetch(self, window: DayWindow, known: Validators | None) -> Listing | None:
        reply = await fetch(self.address(), known)
        if reply.body is None:
            return None
        events, total = await asyncio.to_thread(read_calendar, reply.body, window)
        (first, last), (yesterday, last_day) = published_days(reply.body), window.days
        has_begun = (first - yesterday).days <= 1
        last_day = max(min(last, last_day), yesterday) if has_begun else yesterday
        return Listing(events, last_day, may_be_empty=total > 0, validators=reply.validators)
