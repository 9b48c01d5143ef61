"""Who may ask what. Each router declares its access; any other route needs the write key.

Where people sign in, a viewer stands for the read key, and an operator for the write key.
"""

import base64
import hashlib
from contextlib import suppress
from enum import Enum
from hmac import compare_digest
from typing import NamedTuple

from fastapi import Request
from fastapi.security import HTTPBearer
from pydantic import SecretStr
from starlette.datastructures import Headers

from service.requests.problems import Problem
from service.settings import Settings, is_loopback

SESSION_KEY = "person"
_SAFE_METHODS = ("GET", "HEAD")
_PROXY_HEADERS = frozenset(
    {"forwarded", "via", "x-real-ip"}
    | {f"x-forwarded-{part}" for part in ("for", "host", "proto", "server")}
)
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Roomcast", charset="UTF-8"'}


class Access(Enum):
    OPEN = "Anyone may GET, as a probe does."
    READ = "GET needs the read key."
    ASK = "GET and POST need the read key. For questions that have a body and change nothing."
    WRITE = "Every method needs the write key."


class Person(NamedTuple):
    """Someone who has signed in, as their session holds them."""

    name: str
    groups: list[str]
    until: int


def person_of(request: Request) -> Person | None:
    """Who has signed in, unless the request brings a key or the session is over."""
    held = request.scope.get("session", {}).get(SESSION_KEY)
    if not held or "authorization" in request.headers:
        return None
    person = Person(*held)
    return person if request.app.state.live.clock() < person.until else None


def is_from_a_browser(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


class Keys:
    """The service's keys and groups, and the two checks that a request may have to pass."""

    def __init__(self, settings: Settings) -> None:
        self._read_key = _digest_of_setting(settings.read_key)
        self._write_key = _digest_of_setting(settings.write_key)
        self.signs_in = bool(settings.oidc_issuer)
        self._operators = frozenset(settings.oidc_operators)
        self._viewers = self._operators.union(settings.oidc_viewers)

    def may_write(self, request: Request) -> bool:
        """Whether a page should offer changes. Without a person, the browser asks for the key."""
        person = person_of(request)
        return not self._operators.isdisjoint(person.groups) if person else bool(self._write_key)

    def require_reader(self, request: Request) -> None:
        headers = request.headers
        if self.signs_in and "authorization" not in headers:
            _require_person(request, self._viewers, "Your account may not use Roomcast.")
        elif not (self._read_key or self.signs_in):
            _require_local(headers)
        else:
            sent = _digest(_key_in(headers))
            if not (compare_digest(sent, self._read_key) or compare_digest(sent, self._write_key)):
                raise _key_wanted("read")

    def require_writer(self, request: Request) -> None:
        headers = request.headers
        if not (self._read_key or self.signs_in):
            _require_local(headers)
        # A browser adds a remembered password, or a cookie, even to a form that another site posts.
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if not is_link and _is_from_another_site(headers):
            raise Problem(403, "A page from another site may not write.")
        if self.signs_in and "authorization" not in headers:
            _require_person(request, self._operators, "Your account may look, but not change.")
            return
        if not self._write_key:
            raise Problem(403, "Writes are off. Start the service with ROOMCAST_WRITE_KEY set.")
        sent = _digest(_key_in(headers))
        if compare_digest(sent, self._write_key):
            return
        # A browser asks its user for another password only after a 401.
        if compare_digest(sent, self._read_key) and not is_from_a_browser(request):
            raise Problem(403, "This is the read key. Writes need the write key.")
        raise _key_wanted("write")


class _ReadKey(HTTPBearer):
    async def __call__(self, request: Request) -> None:  # type: ignore[override]
        request.app.state.keys.require_reader(request)


class _WriteKey(HTTPBearer):
    async def __call__(self, request: Request) -> None:  # type: ignore[override]
        request.app.state.keys.require_writer(request)


READ_KEY = _ReadKey(
    scheme_name="ReadKey",
    description="The value of `ROOMCAST_READ_KEY`; the write key works too. Send it as a Bearer "
    "token, or as the Basic password with any user name. A service with no read key asks for none, "
    "and answers only its own machine.",
)
WRITE_KEY = _WriteKey(
    scheme_name="WriteKey",
    description="The value of `ROOMCAST_WRITE_KEY`. Send it as a Bearer token, or as the Basic "
    "password with any user name. A service with no write key refuses every write.",
)


async def closed_by_default(request: Request) -> None:
    """Require the write key for any request that no router has opened to readers."""
    access = getattr(request.scope["route"], "access", None)
    if access is Access.ASK and request.method == "POST":
        return
    if access is None or request.method not in _SAFE_METHODS:
        await WRITE_KEY(request)


def _require_person(request: Request, groups: frozenset[str], refusal: str) -> None:
    if not (person := person_of(request)):
        if is_from_a_browser(request):
            raise Problem(401, "Sign in to the console.")
        raise _key_wanted("read or write")
    if groups.isdisjoint(person.groups):
        raise Problem(403, refusal)


def _key_wanted(kind: str) -> Problem:
    detail = f"Send the {kind} key, as a Bearer token or as the Basic password."
    return Problem(401, detail, headers=_CHALLENGE)


def _digest_of_setting(key: SecretStr) -> bytes:
    return _digest(key.get_secret_value().encode()) if key else b""


def _digest(key: bytes) -> bytes:
    """Hash a key. Digests are all of one length, so comparing them does not reveal a key's."""
    return hashlib.sha256(key).digest()


def _key_in(headers: Headers) -> bytes:
    """The Bearer token or the Basic password, as bytes: FastAPI's HTTPBasic takes only ASCII."""
    scheme, _, credentials = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() == b"bearer":
        return credentials.strip()
    if scheme.lower() != b"basic":
        return b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""


def _is_from_another_site(headers: Headers) -> bool:
    """Whether a browser sent the request from another site's page.

    Browsers send Sec-Fetch-Site only to HTTPS and to localhost; elsewhere Origin tells.
    """
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    is_bearer = headers.get("authorization", "").lower().startswith("bearer")
    if is_bearer or "origin" not in headers:
        return False
    own_names = (headers.get("host"), headers.get("x-forwarded-host"))
    return headers["origin"].partition("://")[2] not in own_names


def _require_local(headers: Headers) -> None:
    """Refuse a request that came through a proxy, or that names another host.

    The Host header matters because a web page can point its own name at 127.0.0.1.
    """
    is_direct = _PROXY_HEADERS.isdisjoint(headers.keys())
    if not (is_direct and _names_loopback(headers.get("host", "localhost"))):
        raise Problem(
            403, "Set ROOMCAST_READ_KEY to be reached by another name or through a proxy."
        )


def _names_loopback(host: str) -> bool:
    is_ipv6 = host.startswith("[")
    return is_loopback(host[1:].partition("]")[0] if is_ipv6 else host.partition(":")[0])


def operator_name(request: Request) -> str:
    """Who signed in; or the user name beside the key, unless the key was typed there too."""
    if person := person_of(request):
        return person.name
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            name, _, key = base64.b64decode(credentials).decode().partition(":")
            return "" if key in name else name[:80]
    return ""
