"""A file in the store that names its database, so that a lost or an older one is noticed."""

from pathlib import Path

from pydantic import BaseModel

from occupancy.errors import StorageError
from occupancy.storage.database_settings import MARKER_FILE
from occupancy.storage.files import replace_file
from occupancy.storage.versions import as_storage_error


class DatabaseLost(StorageError):
    def __init__(self, what_happened: str) -> None:
        super().__init__(
            f"{what_happened}, so bookings may be missing. Check ROOMCAST_DATABASE_URL, restore "
            "a backup, or go on without them by `roomcast database start-afresh`."
        )


class Marker(BaseModel, frozen=True):
    backend: str
    database_id: str
    overrides_revision: int = 0
    """The highest revision of an override that has been seen in it."""


def read_marker(store: Path) -> Marker | None:
    path = store / MARKER_FILE
    with as_storage_error(f"read {path}; `roomcast database start-afresh` writes it again"):
        return Marker.model_validate_json(path.read_bytes()) if path.exists() else None


def write_marker(store: Path, marker: Marker) -> None:
    with as_storage_error(f"write to {store}"):
        replace_file(store / MARKER_FILE, marker.model_dump_json().encode())
