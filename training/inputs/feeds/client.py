"""Fetches a feed's address, within limits of time and size, and without leaking its secrets."""

import asyncio
import os
import re
import ssl
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote

import httpx
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from occupancy.campus.settings.feeds import WebSettings, web_address
from occupancy.storage.feed_checks import Validators
from training.inputs.events import MAX_BYTES, FeedError

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
MAX_REDIRECTS = 5
TIMEOUTS_IN_ALL = 3
"""A reply that trickles in is given up after this many times the feed's timeout."""

_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_REFUSED = "Check username and password_env, and that the account has not expired"
_CURES = {
    400: "Check the settings",
    401: _REFUSED,
    403: _REFUSED,
    404: "Check the address",
    410: "Check the address",
}
_TOKEN = re.compile(r"[^/?&=]{10,}")


class Address(NamedTuple):
    """Where and how to fetch a feed. It holds secrets, so it is never printed or stored."""

    url: httpx.URL
    auth: httpx.BasicAuth | None
    is_secret: bool
    timeout: float

    def under(self, name: str, query: dict[str, str]) -> "Address":
        """The address of a file in this folder."""
        path = f"{self.url.path.rstrip('/')}/{name}"
        return self._replace(url=self.url.copy_with(path=path).copy_merge_params(query))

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


def address_of(feed: WebSettings) -> Address:
    """A feed's address and account, with their secrets from the environment."""
    try:
        url = httpx.URL(feed.url or web_address(_secret(feed.url_env, "url_env")))
    except (ValueError, httpx.InvalidURL):
        raise FeedError("its address is not an https://, http:// or webcal:// one") from None
    if (feed.username or url.password) and url.scheme == "http" and not _is_local(url.host):
        raise FeedError("its password would cross the network unencrypted. Use https://")
    auth = None
    if feed.username:
        auth = httpx.BasicAuth(feed.username, _secret(feed.password_env, "password_env"))
    return Address(url, auth, bool(feed.url_env), feed.timeout)


async def fetch(address: Address, known: Validators | None = None) -> Reply:
    """Fetch an address, trying again after a failure that may pass.

    Errors are in our own words, since the library's can hold the address.
    """
    retrying = AsyncRetrying(
        retry=retry_if_exception_type(_TemporaryError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(FIRST_PAUSE_SECONDS, exp_base=4),
        reraise=True,
    )
    seconds = TIMEOUTS_IN_ALL * address.timeout
    try:
        async with asyncio.timeout(seconds):
            return await retrying(_attempt, address, known or Validators())
    except TimeoutError:
        raise FeedError(
            f"it took over {seconds:g} s. Raise timeout_seconds if it is slow"
        ) from None


async def _attempt(address: Address, known: Validators) -> Reply:
    headers = {"User-Agent": "Roomcast"}
    if known.etag:
        headers["If-None-Match"] = known.etag
    elif known.last_modified:
        headers["If-Modified-Since"] = known.last_modified
    try:
        async with httpx.AsyncClient(verify=_trusted(), timeout=address.timeout) as client:
            response = await _follow(client, address, headers)
            if response.status_code == httpx.codes.NOT_MODIFIED and len(headers) > 1:
                return Reply(None, known)
            _check_status(response)
            return Reply(await _body(response), _validators(response))
    except httpx.TimeoutException:
        raise FeedError(
            f"it was silent for {address.timeout:g} s. Raise timeout_seconds if it is slow"
        ) from None
    except httpx.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise FeedError(
                "its certificate is not trusted. For a campus's own authority, set SSL_CERT_FILE"
            ) from None
        raise _TemporaryError("it cannot be reached. Check the address and the network") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise _TemporaryError("its reply broke off, or was garbled") from None


async def _follow(
    client: httpx.AsyncClient, address: Address, headers: dict[str, str]
) -> httpx.Response:
    """The response after any redirects, unread. httpx drops the password on leaving its host."""
    request = client.build_request("GET", address.url, headers=headers)
    response = await client.send(request, auth=address.auth, stream=True)
    for _ in range(MAX_REDIRECTS):
        if not (following := response.next_request):
            return response
        await response.aclose()
        _check_redirect(address, response.url, following.url)
        response = await client.send(following, stream=True)
    if response.next_request:
        raise FeedError(f"it redirects over {MAX_REDIRECTS} times, as a sign-in page may")
    return response


def _check_redirect(address: Address, source: httpx.URL, target: httpx.URL) -> None:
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


def _check_status(response: httpx.Response) -> None:
    if (status := response.status_code) != httpx.codes.OK:
        answer = f"it answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        failure = _TemporaryError if status in _TEMPORARY_STATUSES else FeedError
        if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            failure = NotFound
        raise failure(f"{answer}. {_CURES[status]}" if status in _CURES else answer)


async def _body(response: httpx.Response) -> bytes:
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


def _validators(response: httpx.Response) -> Validators:
    """The headers that make the next request conditional.

    A time of change in the very second of the reply is left out: another change may share it.
    """
    etag, changed = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    try:
        sent = parsedate_to_datetime(response.headers.get("Date", ""))
        is_settled = parsedate_to_datetime(changed) < sent
    except (ValueError, TypeError):
        is_settled = False
    return Validators(
        etag if etag.isascii() else "", changed if is_settled and changed.isascii() else ""
    )


def _secret(variable: str, setting: str) -> str:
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
def _trusted() -> ssl.SSLContext:
    """The trusted certificates. Loading them takes longer than most requests."""
    return httpx.create_ssl_context()
