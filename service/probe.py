"""`python -m service.probe`, the container's health check: it exits with 0 if /healthz answers.

It needs no key and asks only this machine, so the certificate's name is not checked.
"""

import os
import ssl
from http.client import HTTPConnection, HTTPSConnection

if __name__ == "__main__":
    port = int(os.environ.get("ROOMCAST_PORT") or 8000)
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    if os.environ.get("ROOMCAST_SSL_CERTFILE"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        connection = HTTPSConnection("127.0.0.1", port, timeout=5, context=context)
    connection.request("GET", "/healthz")
    raise SystemExit(connection.getresponse().status != 200)
