"""The addresses in `ROOMCAST_NOTIFY`, and sending to one of them through Apprise."""

import hashlib
import logging

import apprise

from occupancy.errors import BadInput
from service.logs import log
from service.settings import Settings


class MessageAddress:
    def __init__(self, target: apprise.NotifyBase) -> None:
        self._targets = apprise.Apprise(target)
        url: str = target.url()  # type: ignore[no-untyped-call]
        self.key = hashlib.sha256(url.encode()).hexdigest()[:16]
        """What it is known by in storage, since the address itself may hold a password."""
        self._service = str(target.service_name)

    def send(self, title: str, body: str) -> bool:
        text = apprise.NotifyFormat.TEXT
        is_sent = bool(self._targets.notify(body, f"Roomcast: {title}", body_format=text))
        event, level = ("notified", logging.INFO) if is_sent else ("notify_failed", logging.ERROR)
        log(event, level, title=title, service=self._service)
        return is_sent

    def send_over(self, title: str) -> bool:
        """Say that what was told under a title is over."""
        return self.send(f"no longer so: {title}", "Nothing more needs to be done.")


def addresses(settings: Settings) -> list[MessageAddress]:
    """The addresses to tell. If Apprise cannot read one, a `BadInput` that does not repeat it."""
    logging.getLogger("apprise").disabled = True  # its lines can hold an address
    targets = apprise.Apprise()
    if not targets.add(settings.notify.get_secret_value()):
        raise BadInput("ROOMCAST_NOTIFY takes Apprise addresses, like mailtos://user:pass@host.")
    return [MessageAddress(target) for target in targets]
