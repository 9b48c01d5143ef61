"""A mail server on loopback."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.running import free_port


class Inbox(list):
    """The messages that have come, and the Apprise `address` that sends one."""

    is_refusing = False

    async def handle_DATA(self, server, session, envelope):
        if self.is_refusing:
            return "451 Try later"
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def subjects(self):
        return [each["Subject"].removeprefix("Roomcast: ") for each in self]


@contextmanager
def inbox():
    messages, port = Inbox(), free_port()
    messages.address = f"mailto://127.0.0.1:{port}?from=roomcast@example.edu&to=energy@example.edu"
    server = Controller(messages, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    try:
        yield messages
    finally:
        server.stop()
