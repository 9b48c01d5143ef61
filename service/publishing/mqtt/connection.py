"""The connection to the broker."""

import asyncio
import hashlib
import ssl
from typing import Any
from urllib.parse import unquote, urlsplit

from aiomqtt import Client, MqttCodeError, MqttError, ProtocolVersion, Will
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from occupancy.errors import BadInput
from service.settings import PublishingSettings

EXPIRY_SECONDS = 150
"""The broker drops a retained value that has missed two repeats."""
_ACKNOWLEDGE_SECONDS = 10
_MAX_INCOMING = 10_000
_PORTS = {"mqtt": 1883, "mqtts": 8883}

# OpenSSL's words for the faults that only strict checking finds. Python 3.13 made it the default.
_STRICT_FAULTS = ("key usage", "Key Identifier", "not marked critical", "invalid CA")
_STRICT_CURE = (
    "Issue the CA's certificate again with `basicConstraints=critical,CA:TRUE` and "
    "`keyUsage=critical,keyCertSign,cRLSign`, and the broker's with "
    "`authorityKeyIdentifier=keyid`: Python 3.13 and later insist on them."
)
_TRUST_CURE = (
    "Set ROOMCAST_MQTT_CA_FILE to the certificate of the broker's CA, and use the host name that "
    "the broker's certificate has."
)


class Broker(Client):
    """A client that passes on the broker's reason code for a message, which aiomqtt discards."""

    def __init__(self, settings: PublishingSettings) -> None:
        super().__init__(
            **connection_options(settings),
            identifier=client_id(settings),
            protocol=ProtocolVersion.V5,
            will=Will(f"{settings.mqtt_prefix}/status", "offline", qos=1, retain=True),
            keepalive=15,
            max_queued_incoming_messages=_MAX_INCOMING,
        )
        self._prefix = settings.mqtt_prefix
        self._expiring = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        self._expiring.MessageExpiryInterval = EXPIRY_SECONDS
        self._acknowledgements: dict[int, asyncio.Future[ReasonCode]] = {}
        self._client.on_publish = self._on_acknowledged

    async def __aexit__(self, *error: Any) -> None:
        """Say `offline` and disconnect. The broker sends no will after an orderly end."""
        self._client.publish(f"{self._prefix}/status", "offline", retain=True)
        await super().__aexit__(*error)

    async def send(self, topic: str, payload: bytes, confirmed: bool) -> str:
        """Publish a retained value under the prefix. Returns why the broker refused it, if so."""
        message = self._client.publish(
            f"{self._prefix}/{topic}", payload, int(confirmed), True, self._expiring
        )
        if message.rc:
            raise MqttCodeError(message.rc, "Could not publish")
        if not confirmed:
            return ""
        self._acknowledgements[message.mid] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(_ACKNOWLEDGE_SECONDS):
                reason_code = await self._acknowledgements[message.mid]
        except TimeoutError:
            raise MqttError("The broker does not acknowledge messages.") from None
        finally:
            del self._acknowledgements[message.mid]
        return str(reason_code) if reason_code.is_failure else ""

    def _on_acknowledged(
        self, _: Any, __: Any, mid: int, reason_code: ReasonCode, ___: Any
    ) -> None:
        if (waiting := self._acknowledgements.get(mid)) and not waiting.done():
            waiting.set_result(reason_code)


def client_id(settings: PublishingSettings) -> str:
    """The id to connect under: 23 letters and digits, which every broker accepts.

    It is the same at every connection, so that the broker ends a dropped one when the next begins.
    Otherwise the dropped one's will would later overwrite `online`.
    """
    digest = hashlib.sha256(settings.mqtt_prefix.encode()).hexdigest()
    return settings.mqtt_client_id or f"roomcast{digest[:15]}"


def connection_options(settings: PublishingSettings) -> dict[str, Any]:
    try:
        url = urlsplit(settings.mqtt.get_secret_value())
        port, is_tls = url.port or _PORTS[url.scheme], url.scheme == "mqtts"
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/"):
            raise ValueError
        tls = ssl.create_default_context(cafile=settings.mqtt_ca_file) if is_tls else None
    except OSError as error:
        raise BadInput(f"ROOMCAST_MQTT_CA_FILE holds no certificate: {error}.") from None
    except (KeyError, ValueError):  # the URL may hold a password, so it is not echoed
        raise BadInput(
            "--mqtt must read like mqtt://host or mqtts://user:password@host:8883."
        ) from None
    return {
        "hostname": url.hostname,
        "port": port,
        "username": url.username and unquote(url.username),
        "password": url.password and unquote(url.password),
        "tls_context": tls,
    }


def failure_reason(error: BaseException) -> str:
    """Why a connection failed, with the cure for a certificate that was refused."""
    reason = str(error)
    if "CERTIFICATE_VERIFY_FAILED" not in reason:
        return reason
    is_strict = any(fault in reason for fault in _STRICT_FAULTS)
    return f"{reason}. {_STRICT_CURE if is_strict else _TRUST_CURE}"
