"""The service on loopback, on a clock that the test sets, and the checks of a page in Chromium."""

import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import uvicorn
from starlette.responses import PlainTextResponse

from service.app import create_app
from service.settings import Settings
from service.state.live import new_state
from tests.running import WRITE_KEY, until
from tests.service.in_process import MONDAY_MORNING, Clock
from tests.shared_data import unavailable

READ_KEY = "a-read-key-for-tests"
PREFIX = "/plant/roomcast"
AXE = Path(sys.prefix) / "node_modules/axe-core/axe.min.js"

_CUT_OFF = """() => [...document.querySelectorAll("main :is(td, th, dd, a, button, input, p)")]
    .filter(each => !each.closest(".wide") && each.checkVisibility())
    .filter(each => each.getBoundingClientRect().right > innerWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""
_HIDDEN_CELLS = """() => [...document.querySelectorAll("main tbody :is(td, th)")]
    .filter(each => !each.closest("details:not([open])") && !each.checkVisibility())
    .map(each => each.outerHTML.slice(0, 80))"""
_BROKEN_NUMBERS = """() => {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const broken = [], range = document.createRange();
    while (texts.nextNode()) {
        for (const number of texts.currentNode.data.matchAll(/\\d[\\d,]*\\d/g)) {
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            const isOnBlock = texts.currentNode.parentElement.closest(".block, code");
            if (range.getClientRects().length > 1 && !isOnBlock) broken.push(number[0]);
        }
    }
    return broken;
}"""


def behind_a_prefix(app):
    """As a reverse proxy does: it strips the prefix, and serves nothing outside it."""

    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            if not scope["path"].startswith(f"{PREFIX}/"):
                return await PlainTextResponse("Outside the prefix", 502)(scope, receive, send)
            scope["path"] = scope["path"].removeprefix(PREFIX)
            scope["raw_path"] = scope["raw_path"].removeprefix(PREFIX.encode())
        return await app(scope, receive, send)

    return proxy


@contextmanager
def site(store, now=MONDAY_MORNING, **settings):
    """Behind a read key and a prefix. With its `url`, `clock`, `live` and an `api` client."""
    keys = {"read_key": READ_KEY, "write_key": WRITE_KEY}
    settings, clock = Settings(store=store, **keys | settings), Clock(now)
    live = new_state(settings, clock)
    app = behind_a_prefix(create_app(settings, live))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        until(lambda: server.started)

        def stop():
            server.should_exit = True
            thread.join()

        try:
            with httpx.Client(base_url=url, auth=("", WRITE_KEY), trust_env=False) as api:
                yield SimpleNamespace(url=url, clock=clock, live=live, api=api, stop=stop)
        finally:
            stop()


def sign_in(page, *keys):
    """Answer the browser's password prompts with each key in turn, and then cancel them.

    Playwright's own credentials are one pair for ever, so the prompt is answered through DevTools.
    Gives the list of the keys that have been typed.
    """
    session, typed = page.context.new_cdp_session(page), []

    def answer(prompt):
        response = {"response": "CancelAuth"}
        if len(typed) < len(keys):
            typed.append(keys[len(typed)])
            response = {"response": "ProvideCredentials", "username": "ops", "password": typed[-1]}
        reply = {"requestId": prompt["requestId"], "authChallengeResponse": response}
        session.send("Fetch.continueWithAuth", reply)

    def let_through(request):
        session.send("Fetch.continueRequest", {"requestId": request["requestId"]})

    session.on("Fetch.authRequired", answer)
    session.on("Fetch.requestPaused", let_through)
    session.send("Fetch.enable", {"handleAuthRequests": True})
    return typed


def accessibility_faults(page):
    """What axe-core finds, of any weight, by WCAG 2.2 AA and its own best practices."""
    if not AXE.exists():
        unavailable("axe-core (`make test` installs it with npm)")
    page.evaluate(AXE.read_text())
    options = "{resultTypes: ['violations'], rules: {'target-size': {enabled: true}}}"
    found = page.evaluate(f"axe.run({options})")["violations"]
    return [(each["id"], each["impact"], each["nodes"][0]["html"][:200]) for each in found]


def faults_on_a_phone(page):
    """At 320 px: sideways scrolling, anything cut off or hidden, and numbers broken in two."""
    wide = page.viewport_size
    page.set_viewport_size({"width": 320, "height": 640})
    width = page.evaluate("document.documentElement.scrollWidth")
    faults = [f"{width} px wide"] if width > 320 else []
    for check in (_CUT_OFF, _HIDDEN_CELLS, _BROKEN_NUMBERS):
        faults += page.evaluate(check)
    page.set_viewport_size(wide)
    return faults
