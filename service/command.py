"""`roomcast serve`, which is also `python -m service`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from occupancy.terminal import DEFAULT_STORE, StoreOption, errors_as_messages


@errors_as_messages()
def serve(
    store: StoreOption = DEFAULT_STORE,
    host: Annotated[
        str | None,
        Option(help="Any but loopback needs ROOMCAST_READ_KEY.", show_default="127.0.0.1"),
    ] = None,
    port: Annotated[int | None, Option(help="The HTTP port.", show_default="8000")] = None,
    workers: Annotated[int | None, Option(help="HTTP processes.", show_default="1")] = None,
    ssl_certfile: Annotated[Path | None, Option(help="Serve HTTPS with this certificate.")] = None,
    ssl_keyfile: Annotated[Path | None, Option(help="The certificate's key.")] = None,
    ssl_keyfile_password: Annotated[str | None, Option(help="The key's password.")] = None,
    bacnet: Annotated[
        str | None, Option(metavar="ADDRESS", help="Be a BACnet/IP device, like 10.0.0.5/24.")
    ] = None,
    bacnet_bbmd: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Register with this BBMD, like 10.4.2.1, if controllers are on another subnet.",
        ),
    ] = None,
    mqtt: Annotated[
        str | None, Option(metavar="URL", help="Publish to a broker, like mqtts://host.")
    ] = None,
) -> None:
    """Answer from the store, and follow its promotions. ROOMCAST_* variables work too."""
    options = dict(locals())
    from service.server import run
    from service.settings import read_settings

    run(read_settings(**options))
