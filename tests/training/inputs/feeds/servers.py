"""Calendar servers on loopback: a plain one that can misbehave, a 25Live stand-in, and Radicale."""

import base64
import datetime as dt
import json
import socket
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import DEVNULL
from urllib.parse import parse_qsl, urlsplit

from tests.running import free_port, started, until

SIGN_IN_PAGE = b"<!DOCTYPE html><html><form action=/sso>Sign in</form></html>"
USERNAME, PASSWORD = "roomcast", "correct-horse-battery"
PERSONAL = "Requester-Name-9f3"
"""It stands wherever a real reply has a title, a name or an address."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server.owner
        server.requests.append(self)
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        with suppress(OSError):
            (server.faults.pop(0) if server.faults else server.fault or server.answer)(self)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def send(self, body, status=200, length=None, **headers):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class _Http(ThreadingHTTPServer):
    request_queue_size = 64


class Server:
    """Sends `body`. Each of `faults` answers one request instead, and then `fault` answers all."""

    def __init__(self, body=b"", certificate=None):
        self.body, self.headers = body, {}
        self.requests, self.faults, self.fault = [], [], None
        self.closing = threading.Event()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        request.send(self.content(request), **self.headers)

    def content(self, request):
        return self.body

    def hang(self, request):
        self.closing.wait()

    def trickle(self, request):
        request.send(b"", length=10**6)
        while not self.closing.wait(0.05):
            request.wfile.write(b" ")

    def break_off(self, request):
        whole = self.content(request)
        request.send(whole[: len(whole) // 2], length=len(whole))

    def send_half(self, request):
        whole = self.content(request)
        request.send(whole[: len(whole) // 2])


def answering(body=b"", status=200, **headers):
    return lambda request: request.send(body, status, **headers)


def reservation(number, space, start, minutes=60, setup=0, formal="", state=1, **event):
    """`start` has a zone. The reservation also takes in `setup` minutes on either side."""
    end, margin = start + dt.timedelta(minutes=minutes), dt.timedelta(minutes=setup)
    return {
        "reservation_id": number,
        "reservation_state": state,
        "reservation_start_dt": (start - margin).isoformat(),
        "reservation_end_dt": (end + margin).isoformat(),
        "reservation_comments": f"Ask {PERSONAL}",
        "last_mod_user": PERSONAL,
        "spaces": {"space_id": sum(space.encode()), "space_name": space, "formal_name": formal},
        "event": {
            "event_id": number,
            "event_name": "(Private)" if number % 2 else f"Study with {PERSONAL}",
            "event_start_dt": start.isoformat(),
            "event_end_dt": end.isoformat(),
            "state_name": "Tentative",
            "event_type_name": "Meeting",
            "expected_count": "",
            "registered_count": 0,
            "requestor_email": f"{PERSONAL}@example.edu",
        }
        | event,
    }


class TwentyFiveLive(Server):
    """Answers as public clients' source describes 25Live. It ignores any paging."""

    def __init__(self, reservations=(), spaces=None):
        super().__init__()
        self.reservations, self.spaces, self.is_expired = list(reservations), spaces, False
        self.url += "/25live/data/campus/run"

    def answer(self, request):
        account = base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()
        name = urlsplit(request.path).path.removeprefix(urlsplit(self.url).path)
        if request.headers["Authorization"] != f"Basic {account}":
            request.send(b"", 401)
        elif name == "/rm_reservations.json":
            request.send(self.content(request))
        elif name == "/spaces.json" and self.spaces is not None:
            spaces = [
                {"space_name": name, "formal_name": "", "max_capacity": (0, 999)[at % 2]}
                for at, name in enumerate(self.spaces)
            ]
            request.send(listing("spaces", "space", spaces))
        else:
            request.send(b"", 404)

    def content(self, request):
        """A reservation comes once for each day of the range that it touches."""
        first, last = (dt.date.fromisoformat(request.query[n]) for n in ("start_dt", "end_dt"))
        found = []
        for each in [] if self.is_expired else self.reservations:
            start, end = (
                dt.date.fromisoformat(each[f"reservation_{edge}_dt"][:10])
                for edge in ("start", "end")
            )
            found += [each] * ((min(end, last) - max(start, first)).days + 1)
        return listing("space_reservations", "space_reservation", found)


def listing(outer, inner, records):
    """One record is a bare object, and none leaves the key out. The date changes every time."""
    content = {"engine": "accl", "pubdate": dt.datetime.now().isoformat()}
    if records:
        content[inner] = records if len(records) > 1 else records[0]
    return json.dumps({outer: content}).encode()


@contextmanager
def radicale(folder):
    """The address of a real CalDAV server, which asks for a password."""
    port = free_port()
    (folder / "users").write_text(f"{USERNAME}:{PASSWORD}\n")
    (folder / "radicale.ini").write_text(
        f"[server]\nhosts = 127.0.0.1:{port}\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder / 'users'}\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
        f"[storage]\nfilesystem_folder = {folder / 'calendars'}\n"
    )
    command = sys.executable, "-m", "radicale", "--config", folder / "radicale.ini"
    with started(*command, stderr=DEVNULL):
        until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield f"http://127.0.0.1:{port}/{USERNAME}"
