"""A stand-in for Microsoft Graph and its sign-in, written from Microsoft's documents.

From its issue trackers: places end a page without a link, and all-day events are midnight in UTC.
"""

import datetime as dt
import json
import re
import threading
import time
from collections import Counter
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.training.inputs.feeds.servers import PASSWORD, PERSONAL, Server

CLIENT_ID = "00000000-0000-4000-8000-000000000001"


def meeting(uid, start, minutes=60, response="accepted", **more):
    """`start` has a zone."""
    times = (start, start + dt.timedelta(minutes=minutes))
    start, end = (f"{time.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%S}.0000000" for time in times)
    return {
        "id": f"in-one-mailbox-{uid}",
        "iCalUId": f"in-every-mailbox-{uid}",
        "subject": PERSONAL,
        "organizer": {"emailAddress": {"name": PERSONAL}},
        "start": {"dateTime": start, "timeZone": "UTC"},
        "end": {"dateTime": end, "timeZone": "UTC"},
        "isAllDay": False,
        "isCancelled": False,
        "showAs": "busy",
        "responseStatus": {"response": response, "time": "0001-01-01T00:00:00Z"},
    } | more


def error(code, status, **headers):
    body = json.dumps({"error": {"code": code, "message": PERSONAL}}).encode()
    return lambda request: request.send(body, status, **headers)


class Graph(Server):
    """`calendars` has each room's meetings by its name, and `failing` a room's answers instead."""

    def __init__(self, calendars=None):
        super().__init__()
        self.calendars, self.buildings, self.failing = calendars or {}, {}, {}
        self.page_size, self.links_places, self.delay = 1000, False, 0
        self.uses_of_a_token, self.secret = 10**9, PASSWORD
        self.tokens, self.most_at_once = Counter(), 0
        self._open, self._lock = Counter(), threading.Lock()
        self.token_url = f"{self.url}/example.edu/oauth2/v2.0/token"
        self.url += "/v1.0"

    def settings(self):
        own = {
            "tenant": "example.edu",
            "client_id": CLIENT_ID,
            "client_secret_env": "FEED_PASSWORD",
        }
        return {"kind": "microsoft365", **own, "url": self.url, "token_url": self.token_url}

    def feed(self, more="complete = true"):
        lines = "".join(f'{key} = "{value}"\n' for key, value in self.settings().items())
        return f"[feeds.events]\n{lines}{more}\n"

    def answer(self, request):
        path = unquote(urlsplit(request.path).path)
        with self._lock:
            self._open[path] += 1
            self.most_at_once = max(self.most_at_once, self._open[path])
        time.sleep(self.delay)
        with self._lock:
            self._open[path] -= 1
            reply = self._sign_in if request.command == "POST" else self._route(request, path)
        reply(request)

    def _sign_in(self, request):
        asked = {
            "grant_type": "client_credentials",
            "scope": "https://graph.microsoft.com/.default",
        }
        if dict(parse_qsl(request.body.decode())) != asked | {
            "client_id": CLIENT_ID,
            "client_secret": self.secret,
        }:
            refusal = {"error": "invalid_client", "error_description": f"AADSTS7000215: {PASSWORD}"}
            return request.send(json.dumps(refusal).encode(), 401)
        self.tokens[token := f"token-{len(self.tokens)}"] = 0
        granted = {"token_type": "Bearer", "expires_in": 3599, "access_token": token}
        return request.send(json.dumps(granted).encode())

    def _route(self, request, path):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.tokens.get(token, self.uses_of_a_token) >= self.uses_of_a_token:
            return error("InvalidAuthenticationToken", 401)
        self.tokens[token] += 1
        names = {re.sub(r"\W", "", name).lower() + "@example.edu": name for name in self.calendars}
        if path == "/v1.0/places/microsoft.graph.room":
            rooms = [
                {"emailAddress": mailbox, "displayName": name, "building": self.buildings.get(name)}
                for mailbox, name in names.items()
            ]
            return lambda request: self._page(request, rooms, 100, self.links_places)
        found = re.fullmatch(r"/v1.0/users/(.+)/calendarView", path)
        if not (name := found and names.get(found[1])):
            return error("ErrorInvalidUser", 404)
        if self.failing.get(name):
            answers = self.failing[name]
            return answers.pop(0) if isinstance(answers, list) else answers
        first, last = (request.query[f"{edge}DateTime"].rstrip("Z") for edge in ("start", "end"))
        listed = [
            each
            for each in self.calendars[name]
            if not each["start"]
            or (first < each["end"]["dateTime"] and each["start"]["dateTime"] < last)
        ]
        return lambda request: self._page(request, listed, 10, True)

    def _page(self, request, records, default_size, has_link):
        query = request.query
        first, size = int(query.get("$skip", 0)), int(query.get("$top", default_size))
        last = first + min(size, self.page_size)
        fields = ["id", *query["$select"].split(",")] if "$select" in query else None
        page = {"value": [{k: r.get(k) for k in fields or r} for r in records[first:last]]}
        if has_link and last < len(records):
            own = self.url.removesuffix("/v1.0") + urlsplit(request.path).path
            page["@odata.nextLink"] = f"{own}?{urlencode(query | {'$skip': last})}"
        request.send(json.dumps(page).encode())
