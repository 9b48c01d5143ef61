"""What every request passes through: its id, the key check, errors, metrics and the log."""

import itertools
import logging
import re
import secrets
from collections.abc import Awaitable, Sequence
from http import HTTPMethod
from time import perf_counter

from fastapi import FastAPI, Request
from fastapi.routing import APIRoute
from starlette.types import Message, Receive, Scope, Send

from service.access import Access
from service.logs import LOG, REQUEST_ID, log
from service.metrics import count_request
from service.problems import as_response
from service.wire import BATCH_BYTES, too_large

_PLAIN_ID = re.compile(rb"[\w.:-]{1,64}")
_METHODS = frozenset(HTTPMethod)


class Gateway:
    """`direct` holds routes of the app whose endpoints take the request alone. They are called
    without FastAPI's routing, which would cost as much as the forecast itself."""

    def __init__(self, app: FastAPI, access: Access, direct: Sequence[APIRoute]) -> None:
        self._app, self._access, self._direct = app, access, direct
        prefix = secrets.token_hex(4).encode()
        self._ids = (b"%s-%d" % (prefix, number) for number in itertools.count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = perf_counter(), 0
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        if not (request_id and _PLAIN_ID.fullmatch(request_id)):
            request_id = next(self._ids)
        REQUEST_ID.set(request_id.decode())

        def respond(message: Message) -> Awaitable[None]:
            nonlocal status
            if not status:
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            return send(message)

        try:
            self._access.check(method, path, headers)
            if int(headers.get(b"content-length", 0)) > BATCH_BYTES:
                raise too_large(BATCH_BYTES)
            for direct in self._direct:
                if method in (direct.methods or ()) and (found := direct.path_regex.match(path)):
                    scope.update(app=self._app, route=direct, path_params=found.groupdict())
                    response = await direct.endpoint(Request(scope, receive))
                    await response(scope, receive, respond)
                    break
            else:
                await self._app(scope, receive, respond)
        except Exception as error:
            if status:
                raise
            await as_response(error)(scope, receive, respond)

        # The route's pattern, never the path: that is the caller's text, and may hold a key.
        route = getattr(scope.get("route"), "path_format", "other")
        seconds = perf_counter() - began
        count_request(route, method if method in _METHODS else "other", status, seconds)
        level = logging.INFO if status >= 400 else logging.DEBUG
        if LOG.isEnabledFor(level):
            facts = {"method": method, "route": route, "status": status}
            log("request", level, **facts, seconds=round(seconds, 6))
