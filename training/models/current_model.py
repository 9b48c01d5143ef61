"""What a fit needs from the version that is being served, and leaves for the next fit."""

import datetime as dt
import sys
import zlib
from dataclasses import dataclass

from pydantic import TypeAdapter

from occupancy.errors import StorageError
from occupancy.model.fitted import Model
from occupancy.storage.store import Store
from occupancy.storage.versions import Manifest, as_storage_error
from training.models.attendance.shadow import Entry
from training.models.evaluation.gates import Holdout

RECORD = "record.json.zlib"
_RECORD = TypeAdapter(tuple[Holdout | None, list[Entry]])


@dataclass(frozen=True)
class CurrentModel:
    """The version that is being served, with its holdout and its shadow record."""

    version: int
    model: Model
    manifest: Manifest
    holdout: Holdout | None
    shadow: list[Entry]

    @property
    def forecaster(self) -> tuple[str, Model, dt.date]:
        """Its version and model, and the last date whose counts it can have known."""
        fitted = dt.date.fromisoformat(self.manifest["created"][:10]) - dt.timedelta(1)
        until = self.manifest["data"]["counted_until"]
        return str(self.version), self.model, dt.date.fromisoformat(until) if until else fitted


def pack_record(holdout: Holdout | None, shadow: list[Entry]) -> bytes:
    return zlib.compress(_RECORD.dump_json((holdout, shadow)))


def load_current_model(store: Store) -> CurrentModel | None:
    """None if there is none, or it is damaged: that must not stop the fit that replaces it."""
    try:
        if (version := store.models.served()) is None:
            return None
        with as_storage_error(f"read model version {version}"):
            record = _RECORD.validate_json(zlib.decompress(store.models.read(version, RECORD)))
        return CurrentModel(version, store.model(version), store.models.manifest(version), *record)
    except StorageError as error:
        print(f"{error} The new model is not compared with it.", file=sys.stderr)
        return None
