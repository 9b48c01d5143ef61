"""The kind of feed `microsoft365`: the calendars of a tenant's rooms, from Microsoft Graph."""

import asyncio
import datetime as dt
import re
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import quote

import httpx2
from authlib.integrations.httpx_client import AsyncOAuth2Client, OAuthError
from pydantic import BaseModel, Field, ValidationError

from occupancy.campus.moments import ONE_DAY
from occupancy.campus.settings.feeds import PublicAddress, Timeout, VariableName
from occupancy.storage.feed_checks import Validators
from training.inputs.events import (
    DayWindow,
    Event,
    FeedError,
    blank_booking,
    check_count,
    flawed,
    timed,
)
from training.inputs.feeds.client import (
    Address,
    check_is_encrypted,
    fetch,
    if_not_busy,
    new_client,
    secret,
    trusted,
)
from training.inputs.feeds.protocol import Feed, FeedRoom, Listing

ROOMS_AT_ONCE = 16
"""Graph limits the requests to each mailbox, and a mailbox is only ever sent one at a time."""
TIMEOUTS_FOR_ALL_ROOMS = 10
"""A room that has not been read within this many times the timeout is left unread."""
MAX_PAGES = 1000

_GRAPH = "https://graph.microsoft.com"
_ROOMS_A_PAGE, _EVENTS_A_PAGE = 100, 1000
_EVENT_FIELDS = "iCalUId,start,end,isAllDay,isCancelled,responseStatus"
_TOKENS_FOR_A_REQUEST = 3

Record = dict[str, Any]


class Microsoft365(Feed):
    tenant: str = Field(pattern=r"^[\w.-]+$")
    client_id: str = Field(min_length=1)
    client_secret_env: VariableName
    url: PublicAddress = f"{_GRAPH}/v1.0"
    token_url: PublicAddress = ""
    timeout_seconds: Timeout = 30

    def address(self) -> Address:
        own_token_url = f"https://login.microsoftonline.com/{self.tenant}/oauth2/v2.0/token"
        url, token_url = httpx2.URL(self.url), httpx2.URL(self.token_url or own_token_url)
        check_is_encrypted(url)
        check_is_encrypted(token_url)
        # A national cloud's Graph is a resource of its own. Any other host is a way to the first.
        resource = f"https://{url.host}" if "microsoft" in url.host else _GRAPH
        return Address(url, _SignIn(self, token_url, resource), self.timeout_seconds)

    async def fetch(self, window: DayWindow, known: Validators | None) -> Listing:
        address = self.address()
        async with new_client(address) as client:
            graph = _Graph(address, client)
            return await graph.listing(await graph.rooms(), window)


class _SignIn(httpx2.Auth):
    """Gives each request a token by client credentials, and a new one when Graph refuses it."""

    def __init__(self, feed: Microsoft365, token_url: httpx2.URL, resource: str) -> None:
        self._feed, self._token_url, self._scope = feed, str(token_url), f"{resource}/.default"
        self._secret = secret(feed.client_secret_env, "client_secret_env")
        self._token, self._refusal, self._turn = "", "", asyncio.Lock()

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        token = ""
        for _ in range(_TOKENS_FOR_A_REQUEST):
            token = await self._token_other_than(token)
            request.headers["Authorization"] = f"Bearer {token}"
            if (yield request).status_code != httpx2.codes.UNAUTHORIZED:
                return

    async def _token_other_than(self, refused: str) -> str:
        async with self._turn:
            if self._token == refused and not self._refusal:
                await self._ask()
            if self._refusal:
                raise FeedError(self._refusal)
            return self._token

    async def _ask(self) -> None:
        async with AsyncOAuth2Client(
            self._feed.client_id,
            self._secret,
            token_endpoint_auth_method="client_secret_post",
            scope=self._scope,
            verify=trusted(),
            timeout=self._feed.timeout_seconds,
        ) as client:
            client.register_compliance_hook("access_token_response", if_not_busy)
            try:
                token = await client.fetch_token(self._token_url, grant_type="client_credentials")
                self._token = token["access_token"]
            except (OAuthError, LookupError, TypeError, ValueError) as error:
                code = re.search(r"AADSTS\d+", str(error))  # the rest may repeat what was sent
                self._refusal = (
                    f"its sign-in was refused{f' ({code[0]})' if code else ''}. Check tenant and "
                    "client_id, and that the client secret is its value and has not expired"
                )


class _Page(BaseModel):
    value: list[Record]
    next_link: str | None = Field(None, alias="@odata.nextLink")


class _Graph:
    def __init__(self, address: Address, client: httpx2.AsyncClient) -> None:
        self._address, self._client = address, client

    async def rooms(self) -> dict[str, FeedRoom]:
        """The rooms in the address list, by their mailboxes.

        Graph may end a full page of places without a link to the next, which is then asked for.
        """
        query = {"$select": "emailAddress,displayName,building", "$top": str(_ROOMS_A_PAGE)}
        rooms: dict[str, FeedRoom] = {}
        skipped = 0
        for _ in range(MAX_PAGES):
            more = {"$skip": str(skipped)} if skipped else {}
            found = await self._all("places/microsoft.graph.room", query | more, "Place.Read.All")
            known, skipped = len(rooms), skipped + len(found)
            rooms |= {_mailbox(each): _place(each) for each in found if _mailbox(each)}
            if len(found) < _ROOMS_A_PAGE or len(rooms) == known:
                break
        if not rooms:
            raise FeedError("it lists no rooms. A room must be a mailbox in the address list")
        return rooms

    async def listing(self, rooms: dict[str, FeedRoom], window: DayWindow) -> Listing:
        events: dict[str, list[Event]] = {}
        unread: dict[FeedRoom, str] = {}
        turns, count = asyncio.Semaphore(ROOMS_AT_ONCE), 0

        async def read(mailbox: str, place: FeedRoom) -> None:
            nonlocal count
            try:
                async with asyncio.timeout(TIMEOUTS_FOR_ALL_ROOMS * self._address.timeout), turns:
                    check_count(count)
                    events[mailbox] = await self._events(mailbox, place, window)
                    count += len(events[mailbox])
            except (FeedError, TimeoutError) as error:
                unread[place] = str(error) or "there was no time left. Raise timeout_seconds"

        await asyncio.gather(*(read(*each) for each in rooms.items()))
        check_count(count)
        listed = [event for mailbox in rooms for event in events.get(mailbox, ())]
        return Listing(listed, window.days[1], [*rooms.values()], unread=unread, may_be_empty=True)

    async def _events(self, mailbox: str, place: FeedRoom, window: DayWindow) -> list[Event]:
        """One room's events, with a day more at each end, as Graph reads the window as UTC."""
        query = {
            "startDateTime": f"{window.start - ONE_DAY:%Y-%m-%dT%H:%M:%SZ}",
            "endDateTime": f"{window.end + ONE_DAY:%Y-%m-%dT%H:%M:%SZ}",
            "$select": _EVENT_FIELDS,
            "$top": str(_EVENTS_A_PAGE),
        }
        path = f"users/{quote(mailbox, safe='@')}/calendarView"
        records = await self._all(path, query, "Calendars.Read")
        return [_event(each, place, window) for each in records]

    async def _all(self, path: str, query: dict[str, str], permission: str) -> list[Record]:
        """The records of every page. The token goes to no other host, whatever a link says."""
        cure = f"Check that the application has {permission} for it"
        address, home = self._address.under(path, query)._replace(cure=cure), self._address.url
        records, seen = [], set[httpx2.URL]()
        while address.url not in seen and len(seen) < MAX_PAGES:
            seen.add(address.url)
            reply = await fetch(address, client=self._client)
            try:
                page = _Page.model_validate_json(reply.body or b"")
                link = httpx2.URL(page.next_link or "")
            except (ValidationError, httpx2.InvalidURL):
                raise FeedError("its reply is cut short, or is not Graph's JSON") from None
            records += page.value
            check_count(len(records))
            if not page.next_link:
                return records
            if (link.scheme, link.netloc) != (home.scheme, home.netloc):
                raise FeedError("its next page is on another host")
            address = address._replace(url=link)
        raise FeedError("its pages never end")


def _mailbox(room: Record) -> str:
    return str(room.get("emailAddress") or "").strip().lower()


def _place(room: Record) -> FeedRoom:
    """A room's names. It may be called just `Room 101`, with its building apart."""
    name, building = (str(room.get(key) or "").strip() for key in ("displayName", "building"))
    return FeedRoom(name, f"{building} {name}" if building else "")


def _event(record: Record, place: FeedRoom, window: DayWindow) -> Event:
    """One of Graph's events. It is cancelled if the room declined it, but not if tentative."""
    status = record.get("responseStatus")
    is_declined = isinstance(status, dict) and status.get("response") == "declined"
    event = Event(
        place=place.name,
        booking=blank_booking("event"),
        key=str(record.get("iCalUId") or record.get("id") or ""),
        other_name=place.other_name,
        is_cancelled=is_declined or record.get("isCancelled") is True,
    )
    start, end = (_time(record.get(edge), record.get("isAllDay")) for edge in ("start", "end"))
    if not start:
        return flawed(event, "has no readable start")
    return timed(event, start, end or start, window)


def _time(given: Any, is_all_day: object) -> dt.date | None:
    """A start or an end. An all-day event's is midnight in UTC, which stands for its date."""
    try:
        time = dt.datetime.fromisoformat(given["dateTime"])
    except (LookupError, TypeError, ValueError):
        return None
    if is_all_day and time.time() == dt.time():
        return time.date()
    if time.tzinfo:
        return time
    return time.replace(tzinfo=dt.UTC) if given.get("timeZone") == "UTC" else None
