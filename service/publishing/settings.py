"""The settings of the BACnet device and the MQTT client. The service's settings inherit them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FilePath, SecretStr


class PublishingSettings(BaseModel):
    bacnet: str = ""
    """This machine's address with its mask, like 10.0.0.5/24 or 10.0.0.5/24:47809."""
    bacnet_bbmd: str = ""
    """The BBMD to register with, when the controllers are on another subnet."""
    bacnet_device: int = Field(4_047_808, ge=0, le=4_194_302)
    bacnet_vendor_id: int = Field(999, ge=0, le=65_535)
    bacnet_units: Literal["cfm", "ls"] = "cfm"
    bacnet_folder: Path | None = None
    """Where subscriptions are kept across restarts. The store, unless it is read-only."""

    mqtt: SecretStr = SecretStr("")
    mqtt_file: FilePath | None = None
    mqtt_ca_file: FilePath | None = None
    mqtt_prefix: str = Field("roomcast", pattern=r"^[^#+$]+$")
    mqtt_client_id: str = Field("", max_length=128)
    """By default it is made from the prefix."""
    mqtt_topics: Literal["all", "json"] = "all"
    """`json` leaves out the topics that hold a single value."""
    mqtt_max_rate: int | None = Field(None, ge=1, le=100_000)
    """Messages a second. By default 80, or as many more as the campus needs."""
    mqtt_counts: bool = False
