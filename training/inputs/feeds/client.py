"""Fetches a feed's address, within limits of time and size, and without leaking its secrets."""

import asyncio
import hashlib
import os
import re
import ssl
from collections.abc import Mapping
from contextlib import aclosing, nullcontext, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from itertools import count
from math import inf, isfinite
from time import time
from typing import NamedTuple
from urllib.parse import unquote

import httpx2
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from occupancy.campus.settings.feeds import WebSettings, web_address
from occupancy.storage.feed_checks import Validators
from training.inputs.events import MAX_BYTES, FeedError

ATTEMPTS = 3
ATTEMPTS_WHILE_BUSY = 8
FIRST_PAUSE_SECONDS = 0.5
MAX_WAIT_SECONDS = 3600
MAX_REDIRECTS = 5
TIMEOUTS_IN_ALL = 3
"""A reply that trickles in is given up after this many times the feed's timeout."""

_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_CURES = {400: "Check the settings", 404: "Check the address", 410: "Check the address"}
_TOKEN = re.compile(r"[^/?&=]{10,}")


class Address(NamedTuple):
    """Where and how to fetch a feed. It holds secrets, so it is never printed or stored."""

    url: httpx2.URL
    auth: httpx2.Auth | None
    timeout: float
    is_secret: bool = False
    agent: str = "Roomcast"
    cure: str = "Check username and password_env, and that the account has not expired"
    """What to do if access is refused."""

    def under(self, name: str, query: Mapping[str, str]) -> "Address":
        """The address of a file in this folder."""
        path = f"{self.url.path.rstrip('/')}/{name}"
        return self._replace(url=self.url.copy_with(path=path).copy_merge_params(query))

    @property
    def digest(self) -> str:
        return hashlib.sha256(str(self.url).encode()).hexdigest()

    def __repr__(self) -> str:
        return "Address(...)"


class Reply(NamedTuple):
    body: bytes | None
    """None if it has not changed."""
    validators: Validators


class NotFound(FeedError):
    """The server says that it has no such file."""


class _TemporaryError(FeedError):
    """A failure that is worth another try."""


class Busy(_TemporaryError):
    """The server has asked, with `Retry-After`, to be left alone for some seconds."""

    def __init__(self, answer: str, seconds: float) -> None:
        super().__init__(f"{answer}, and asked for a pause of {seconds:.0f} s")
        self.seconds = min(seconds, MAX_WAIT_SECONDS)


def address_of(feed: WebSettings) -> Address:
    """A feed's address and account, with their secrets from the environment."""
    try:
        url = httpx2.URL(feed.url or web_address(secret(feed.url_env, "url_env")))
    except (ValueError, httpx2.InvalidURL):
        raise FeedError("its address is not an https://, http:// or webcal:// one") from None
    if feed.username or url.password:
        check_is_encrypted(url)
    auth = None
    if feed.username:
        auth = httpx2.BasicAuth(feed.username, secret(feed.password_env, "password_env"))
    return Address(url, auth, feed.timeout_seconds, bool(feed.url_env))


def check_is_encrypted(url: httpx2.URL) -> None:
    if url.scheme == "http" and not _is_local(url.host):
        raise FeedError("its password would cross the network unencrypted. Use https://")


def new_client(address: Address) -> httpx2.AsyncClient:
    headers = {"User-Agent": address.agent, "Cache-Control": "no-cache"}
    return httpx2.AsyncClient(verify=trusted(), timeout=address.timeout, headers=headers)


async def fetch(
    address: Address, known: Validators | None = None, client: httpx2.AsyncClient | None = None
) -> Reply:
    """Fetch an address, trying again after a failure that may pass.

    Many fetches may share a `client`. Errors are in our own words, since the library's can hold
    the address.
    """
    seconds = TIMEOUTS_IN_ALL * address.timeout

    def is_enough(state: RetryCallState) -> bool:
        if not _asked_pause(state):
            return state.attempt_number >= ATTEMPTS
        is_late = (state.seconds_since_start or 0) + _pause(state) >= seconds
        return is_late or state.attempt_number >= ATTEMPTS_WHILE_BUSY

    retry = retry_if_exception_type(_TemporaryError)
    retrying = AsyncRetrying(retry=retry, stop=is_enough, wait=_pause, reraise=True)
    known = known if known and known.address == address.digest else Validators()
    try:
        async with (
            asyncio.timeout(seconds),
            nullcontext(client) if client else new_client(address) as own,
        ):
            return await retrying(_attempt, own, address, known)
    except TimeoutError:
        raise FeedError(
            f"it took over {seconds:g} s. Raise timeout_seconds if it is slow"
        ) from None


def _asked_pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return error.seconds if isinstance(error, Busy) else 0


def _pause(state: RetryCallState) -> float:
    return max(_asked_pause(state), FIRST_PAUSE_SECONDS * (4 if state.attempt_number > 1 else 1))


async def _attempt(client: httpx2.AsyncClient, address: Address, known: Validators) -> Reply:
    headers = {}
    if known.etag:
        headers["If-None-Match"] = known.etag
    elif known.last_modified:
        headers["If-Modified-Since"] = known.last_modified
    try:
        async with aclosing(await _follow(client, address, headers)) as response:
            if response.status_code == httpx2.codes.NOT_MODIFIED and headers:
                return Reply(None, known)
            _check_status(response, address)
            return Reply(await _body(response), _validators(response, address))
    except httpx2.TimeoutException:
        raise FeedError(
            f"it was silent for {address.timeout:g} s. Raise timeout_seconds if it is slow"
        ) from None
    except httpx2.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise FeedError(
                "its certificate is not trusted. For a campus's own authority, set SSL_CERT_FILE"
            ) from None
        raise _TemporaryError("it cannot be reached. Check the address and the network") from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise _TemporaryError("its reply broke off, or was garbled") from None


async def _follow(
    client: httpx2.AsyncClient, address: Address, headers: dict[str, str]
) -> httpx2.Response:
    """The response after any redirects, unread. httpx2 drops a password on leaving its host."""
    request = client.build_request("GET", address.url, headers=headers)
    response = await client.send(request, auth=address.auth, stream=True)
    for redirects in count():
        if not (following := response.next_request):
            break
        await response.aclose()
        if redirects == MAX_REDIRECTS:
            raise FeedError(f"it redirects over {MAX_REDIRECTS} times, as a sign-in page may")
        _check_redirect(address, response.url, following.url)
        response = await client.send(following, stream=True)
    return response


def _check_redirect(address: Address, source: httpx2.URL, target: httpx2.URL) -> None:
    if target.scheme not in ("https", source.scheme):
        raise FeedError("it redirects to an unencrypted address")
    home = address.url
    if address.is_secret and (target.host, target.port) != (home.host, home.port):
        tokens = _TOKEN.findall(unquote(home.raw_path.decode()))
        if any(token in unquote(str(target)) for token in tokens):
            raise FeedError(
                "it redirects to another host, which would learn its secret address. If the "
                "calendar has moved, put its new address in the variable"
            )


def _check_status(response: httpx2.Response, address: Address) -> None:
    if (status := if_not_busy(response).status_code) != httpx2.codes.OK:
        cure = address.cure if status in (401, 403) else _CURES.get(status)
        failure = NotFound if status in (404, 410) else FeedError
        raise failure(f"{_answer(status)}. {cure}" if cure else _answer(status))


def if_not_busy(response: httpx2.Response) -> httpx2.Response:
    """The response, unless it is a failure that may pass. That is raised, to be tried again."""
    if (status := response.status_code) not in _TEMPORARY_STATUSES:
        return response
    seconds = _seconds_until(response.headers.get("Retry-After", ""), response)
    raise Busy(_answer(status), seconds) if seconds > 0 else _TemporaryError(_answer(status))


def _answer(status: int) -> str:
    return f"it answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()


def _seconds_until(when: str, response: httpx2.Response) -> float:
    """The pause that `Retry-After` asks for, as seconds or as a date on the server's own clock."""
    with suppress(ValueError):
        return float(when) if isfinite(float(when)) else 0
    return (_moment(when) or 0) - (_moment(response.headers.get("Date", "")) or time())


def _moment(date: str) -> float | None:
    try:
        return parsedate_to_datetime(date).timestamp()
    except (ValueError, OverflowError):
        return None


async def _body(response: httpx2.Response) -> bytes:
    too_large = FeedError(f"its reply is over {MAX_BYTES // 10**6} MB. Split the calendar")
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > MAX_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large
    return bytes(body)


def _validators(response: httpx2.Response, address: Address) -> Validators:
    """The headers that make the next request conditional.

    A time of change in the very second of the reply is left out: another change may share it.
    """
    etag, changed, sent = (response.headers.get(n, "") for n in ("ETag", "Last-Modified", "Date"))
    is_settled = changed.isascii() and (_moment(changed) or inf) < (_moment(sent) or 0)
    return Validators(etag if etag.isascii() else "", changed if is_settled else "", address.digest)


def secret(variable: str, setting: str) -> str:
    """An environment variable's value. An error gives no name that may be a pasted secret."""
    if not (secret := os.environ.get(variable, "").strip("\r\n")):
        name = f" {variable}" if variable.isupper() else ""
        raise FeedError(f"the environment variable{name} that {setting} names is not set")
    return secret


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def trusted() -> ssl.SSLContext:
    """The trusted certificates. Loading them takes longer than most requests."""
    return httpx2.create_ssl_context()
