"""What a fit needs from the version that is being served, and leaves for the next fit."""

import datetime as dt
import sys
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from occupancy.errors import StorageError
from occupancy.meeting import Meeting
from occupancy.model.fitted import Model
from occupancy.storage.store import Store
from occupancy.storage.versions import as_storage_error
from training.models.attendance.shadow import ShadowEntry

RECORD = "record.json.zlib"


class Holdout(NamedTuple):
    """Meetings that a version's backtest had not seen, with the upper headcounts that it gave."""

    label: str
    meetings: list[Meeting]
    uppers: list[int]


_RECORD = TypeAdapter(tuple[Holdout | None, list[ShadowEntry]])


@dataclass(frozen=True)
class CurrentModel:
    """The version that is being served, with its holdout and its shadow record."""

    version: int
    model: Model
    fingerprint: str
    """Of the data that it learned from."""
    terms: frozenset[str]
    """Those that it learned from."""
    counted_until: dt.date
    """The last date whose counts it can have learned from."""
    holdout: Holdout | None
    shadow: list[ShadowEntry]


def pack_record(holdout: Holdout | None, shadow: list[ShadowEntry]) -> bytes:
    return zlib.compress(_RECORD.dump_json((holdout, shadow)))


def load_current_model(store: Store) -> CurrentModel | None:
    """The served version, or None. A damaged one must not stop the fit that would replace it."""
    try:
        if (version := store.models.served()) is None:
            return None
        with as_storage_error(f"read model version {version}"):
            return _read(store, version)
    except StorageError as error:
        print(f"{error} The new model is not compared with it.", file=sys.stderr)
        return None


def _read(store: Store, version: int) -> CurrentModel:
    holdout, shadow = _RECORD.validate_json(zlib.decompress(store.models.read(version, RECORD)))
    manifest = store.models.manifest(version)
    data, fitted = manifest["data"], dt.date.fromisoformat(manifest["created"][:10])
    until = data["counted_until"]
    return CurrentModel(
        version=version,
        model=store.model(version),
        fingerprint=data["fingerprint"],
        terms=frozenset(data["terms"]),
        counted_until=dt.date.fromisoformat(until) if until else fitted - dt.timedelta(1),
        holdout=holdout,
        shadow=shadow,
    )
