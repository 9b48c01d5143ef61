"""Sends each message to each address once, however many processes run."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import apprise

from occupancy.errors import BadInput, StorageError
from occupancy.storage.database.notices import CLAIM_SECONDS, Notices
from service.logs import log
from service.notifications.digest import digest, last_week
from service.notifications.needs import Need, needs
from service.settings import Settings
from service.state.live import LiveState

ROUND_SECONDS = 5
OVER_SECONDS = 20
"""A need is over once no process has found it for this long."""
_DIGEST, _DATABASE = "digest ", "database"

Message = Callable[[], tuple[str, str]]
"""Gives a title and a body. Without a body, there is nothing to send."""


class _Address:
    def __init__(self, target: apprise.NotifyBase) -> None:
        self._targets = apprise.Apprise(target)
        url: str = target.url()  # type: ignore[no-untyped-call]
        self.digest = hashlib.sha256(url.encode()).hexdigest()[:16]
        self._service = str(target.service_name)

    def send(self, title: str, body: str) -> bool:
        text = apprise.NotifyFormat.TEXT
        is_sent = bool(self._targets.notify(body, f"Roomcast: {title}", body_format=text))
        event, level = ("notified", logging.INFO) if is_sent else ("notify_failed", logging.ERROR)
        log(event, level, title=title, service=self._service)
        return is_sent


def addresses(settings: Settings) -> list[_Address]:
    """Raises `BadInput` for one that Apprise cannot read. No message repeats it."""
    logging.getLogger("apprise").disabled = True  # its lines can hold an address
    targets = apprise.Apprise()
    if not targets.add(settings.notify.get_secret_value()):
        raise BadInput("ROOMCAST_NOTIFY takes Apprise addresses, like mailtos://user:pass@host.")
    return [_Address(target) for target in targets]


class Notifier:
    def __init__(self, settings: Settings, live: LiveState) -> None:
        self._live, self._console = live, settings.public_url.rstrip("/")
        self._addresses = addresses(settings)
        self._found_at: dict[str, int] = {}
        self._began_at: int | None = None
        self._told_of_database: dict[str, int] = {}

    def work(self) -> None:
        """One round. A process calls nothing over before it has had time to look for itself."""
        live, now = self._live, int(self._live.clock())
        if not (live.timetable or live.store.timetables.numbers()):
            return
        found = {each.key: each for each in needs(live, now)}
        self._found_at = {key: self._found_at.get(key, now) for key in found}
        due = {k: n for k, n in found.items() if now - self._found_at[k] >= n.after_seconds}
        for address in self._addresses:
            self._tell_of_database(address, found.get(_DATABASE), _DATABASE in due, now)
        if _DATABASE in found or not live.knows_database:
            self._began_at = None
            return
        self._began_at = self._began_at or now
        monday = last_week(now, live.snapshot.planner.campus.zone)
        title = f"the week of {monday}"
        messages: dict[str, Message] = {k: partial(self._message, n) for k, n in due.items()}
        messages[f"{_DIGEST}{monday}"] = cache(lambda: (title, digest(monday, live, now)))
        titles = dict.fromkeys(messages, title) | {key: each.title for key, each in found.items()}
        for address in self._addresses:
            with suppress(StorageError):  # the next round finds the database failing
                notices = live.database.notices(address.digest)
                _send_new(address, notices, titles, messages, now)
                if live.timetable and now - self._began_at >= OVER_SECONDS:
                    _send_over(address, notices, now)

    def _message(self, need: Need) -> tuple[str, str]:
        link = f"\n\n{self._console}/{need.page}" if self._console else ""
        return need.title, need.body + link

    def _tell_of_database(
        self, address: _Address, need: Need | None, is_due: bool, now: int
    ) -> None:
        """The database cannot note its own failure, so a mark in the store does.

        Where the store is read-only, each process tells.
        """
        mark, told = self._live.store.folder / f".notified-{address.digest}", self._told_of_database
        if need and is_due and now >= told.get(address.digest, 0):
            with suppress(OSError):
                if mark.exists() or not _is_made(mark):
                    return
            is_sent = address.send(*self._message(need))
            told[address.digest] = _SENT if is_sent else now + CLAIM_SECONDS
            if not is_sent:
                with suppress(OSError):
                    mark.unlink()
        elif not need and self._live.knows_database:
            is_ours = told.pop(address.digest, None) == _SENT
            try:
                mark.unlink()
            except OSError:
                if not (is_ours and not self._live.store.is_writable):
                    return
            address.send(*_over("The database is failing"))


_SENT = 2**62


def _is_made(mark: Path) -> bool:
    try:
        mark.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _send_new(
    address: _Address,
    notices: Notices,
    titles: dict[str, str],
    due: Mapping[str, Message],
    now: int,
) -> None:
    for key in notices.note(titles, now):
        if key in due and notices.claim(key, now, is_sent=False):
            title, body = due[key]()
            if not body or address.send(title, body):
                notices.mark_sent(key)


def _send_over(address: _Address, notices: Notices, now: int) -> None:
    for key, title in notices.unseen_since(now - OVER_SECONDS):
        if key.startswith(_DIGEST) or (
            notices.claim(key, now, is_sent=True) and address.send(*_over(title))
        ):
            notices.forget([key])


def _over(title: str) -> tuple[str, str]:
    return f"no longer so: {title}", "Nothing more needs to be done."
