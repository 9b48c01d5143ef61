"""What every request passes through: its id, its metrics, its log line, and a last-resort error."""

import itertools
import logging
import re
import secrets
from http import HTTPMethod
from time import perf_counter

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.logs import LOG, REQUEST_ID, log
from service.monitoring.metrics import count_request
from service.web.errors import error_response

_PLAIN_ID = re.compile(rb"[\w.:-]{1,64}")
_METHODS = frozenset(HTTPMethod)


class RequestMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        prefix = secrets.token_hex(4).encode()
        self._ids = (b"%s-%d" % (prefix, number) for number in itertools.count(1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = perf_counter(), 0
        request_id = self._id_of(scope)
        REQUEST_ID.set(request_id.decode())

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            if status:
                raise
            response = await error_response(Request(scope), error)
            await response(scope, receive, send_with_id)
        _record(scope, status, perf_counter() - began)

    def _id_of(self, scope: Scope) -> bytes:
        """The caller's own id, if it is safe to log."""
        given: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
        return given if _PLAIN_ID.fullmatch(given) else next(self._ids)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, never the path: that is the caller's text, and may hold a key.
    route = getattr(scope.get("route"), "path_format", "other")
    method = scope["method"] if scope["method"] in _METHODS else "other"
    count_request(route, method, status, seconds)
    level = logging.INFO if status >= 400 else logging.DEBUG
    if LOG.isEnabledFor(level):
        log("request", level, method=method, route=route, status=status, seconds=round(seconds, 6))
