"""`python -m service.probe`, the container's health check: it exits with 0 if /healthz answers.

It reads its two variables itself, since importing the settings would take longer than the check.
It needs no key and asks only this machine, so the certificate's name is not checked.
"""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPException, HTTPSConnection

_TIMEOUT_SECONDS = 5


def _connection() -> HTTPConnection:
    port = int(os.environ.get("ROOMCAST_PORT") or 8000)
    if not os.environ.get("ROOMCAST_SSL_CERTFILE"):
        return HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT_SECONDS)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return HTTPSConnection("127.0.0.1", port, timeout=_TIMEOUT_SECONDS, context=context)


def main() -> None:
    connection = _connection()
    try:
        connection.request("GET", "/healthz")
        status = connection.getresponse().status
    except (OSError, HTTPException) as error:
        sys.exit(f"Roomcast does not answer on port {connection.port}: {error}")
    if status != 200:
        sys.exit(f"/healthz answered {status}.")


if __name__ == "__main__":
    main()
