"""Who may ask what."""

import base64
import hashlib
from collections.abc import Mapping
from functools import lru_cache
from hmac import compare_digest

from pydantic import SecretStr

from service.problems import Problem
from service.settings import Settings, is_loopback

PROBES = ("/healthz", "/readyz")
_WRITTEN_TO = ("/v1/counts", "/v1/overrides")
_PROXY_HEADERS = frozenset(
    {b"forwarded", b"via", b"x-real-ip"}
    | {b"x-forwarded-" + part for part in (b"for", b"host", b"proto", b"server")}
)
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Roomcast", charset="UTF-8"'}


class Access:
    def __init__(self, settings: Settings) -> None:
        self._read_key, self._write_key = map(_stored, (settings.read_key, settings.write_key))

    def check(self, method: str, path: str, headers: Mapping[bytes, bytes]) -> None:
        """Raise the problem that refuses a request, if there is one."""
        if path in PROBES:
            return
        if not self._read_key and not _is_local(headers):
            raise Problem(
                403, "Set ROOMCAST_READ_KEY to be reached by another name or through a proxy."
            )
        is_write = method not in ("GET", "HEAD") and path.startswith(_WRITTEN_TO)
        if not (is_write or self._read_key):
            return
        if is_write and not self._write_key:
            raise Problem(403, "Writes are off. Start the service with ROOMCAST_WRITE_KEY set.")
        # A browser adds a remembered Basic password even to a form that another site posts.
        if is_write and headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
            raise Problem(403, "A page from another site may not write.")
        sent = _digest(_key_in(headers.get(b"authorization", b"")))
        writer, reader = compare_digest(sent, self._write_key), compare_digest(sent, self._read_key)
        if writer or (reader and not is_write):
            return
        if reader:
            raise Problem(403, "This is the read key. Writes need the write key.")
        wanted = "write" if is_write else "read"
        detail = f"Send the {wanted} key, as a Bearer token or as the Basic password."
        raise Problem(401, detail, headers=_CHALLENGE)


def _stored(key: SecretStr) -> bytes:
    return _digest(key.get_secret_value().encode()) if key else b""


def _digest(key: bytes) -> bytes:
    """Digests are all of one length, so comparing them does not tell a key's."""
    return hashlib.sha256(key).digest()


def _key_in(authorization: bytes) -> bytes:
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() == b"bearer":
        return credentials.strip()
    try:
        return (
            base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == b"basic" else b""
        )
    except ValueError:
        return b""


def _is_local(headers: Mapping[bytes, bytes]) -> bool:
    """The Host header is checked too, since a web page can point its own name at 127.0.0.1."""
    return _PROXY_HEADERS.isdisjoint(headers) and _names_loopback(
        headers.get(b"host", b"localhost")
    )


@lru_cache(maxsize=16)
def _names_loopback(host: bytes) -> bool:
    name = host.decode("latin-1")
    return is_loopback(name[1:].partition("]")[0] if name[:1] == "[" else name.partition(":")[0])
