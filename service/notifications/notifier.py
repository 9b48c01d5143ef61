"""Sends each message to each address once, however many processes run."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial

from occupancy.errors import StorageError
from occupancy.storage.database.notices import Notices
from service.notifications.addresses import MessageAddress, addresses
from service.notifications.alerts import Alert, alerts
from service.notifications.database_failure import DatabaseFailure
from service.notifications.digest import digest, last_week
from service.settings import Settings
from service.state.live import LiveState

ROUND_SECONDS = 5
OVER_SECONDS = 20
"""An alert is over once no process has found it for this long."""
_DIGEST, _DATABASE = "digest ", "database"

Message = Callable[[], tuple[str, str]]
"""Gives a title and a body. Without a body, there is nothing to send."""


class Notifier:
    def __init__(self, settings: Settings, live: LiveState) -> None:
        self._live, self._console = live, settings.public_url.rstrip("/")
        self._addresses = addresses(settings)
        self._found_at: dict[str, int] = {}
        self._began_at: int | None = None
        self._database_failures = [DatabaseFailure(each, live.store) for each in self._addresses]

    def work(self) -> None:
        """Send what is due, and say what is over once this process has had time to look."""
        live, now = self._live, int(self._live.clock())
        if not (live.timetable or live.store.timetables.numbers()):
            return
        found = {each.key: each for each in alerts(live, now)}
        self._found_at = {key: self._found_at.get(key, now) for key in found}
        due = {k: n for k, n in found.items() if now - self._found_at[k] >= n.after_seconds}
        for failure in self._database_failures:
            if _DATABASE in due:
                failure.tell(*self._message(due[_DATABASE]), now)
            elif _DATABASE not in found and live.knows_database:
                failure.tell_if_over()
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
                notices = live.database.notices(address.key)
                _send_new(address, notices, titles, messages, now)
                if live.timetable and now - self._began_at >= OVER_SECONDS:
                    _send_over(address, notices, now)

    def _message(self, alert: Alert) -> tuple[str, str]:
        link = f"\n\n{self._console}/{alert.page}" if self._console else ""
        return alert.title, alert.body + link


def _send_new(
    address: MessageAddress,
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


def _send_over(address: MessageAddress, notices: Notices, now: int) -> None:
    for key, title in notices.unseen_since(now - OVER_SECONDS):
        if key.startswith(_DIGEST) or (
            notices.claim(key, now, is_sent=True) and address.send_over(title)
        ):
            notices.forget([key])
