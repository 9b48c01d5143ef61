"""Loads the model and the timetable that the store serves."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from occupancy.forecast.doubt import Doubt
from occupancy.model.fitted import Model
from occupancy.storage.feed_checks import read_feed_checks, with_feed_checks
from occupancy.storage.store import Store
from occupancy.storage.versions import Manifest, Versions
from service.state.troubles import Troubles

Content = TypeVar("Content")
_TIMETABLE_UNAVAILABLE = Doubt(
    "timetable_unavailable", "The service's log has the reason, under timetable_unavailable."
)


@dataclass(frozen=True)
class Loaded(Generic[Content]):
    version: int
    manifest: Manifest
    content: Content


class StoreReader:
    """Loads each version whole before it is used. One that fails leaves the last in place."""

    def __init__(self, store: Store, troubles: Troubles) -> None:
        self._store, self._troubles = store, troubles
        self._model: Loaded[Model] | None = None
        self._timetable: Loaded[Timetable] | None = None

    def timetable(self) -> tuple[Loaded[Timetable] | None, list[Doubt]]:
        """The newest whole timetable, and the doubts that whatever is newer still casts.

        Its feeds are as fresh as their last check.
        """
        store = self._store
        doubts = store.unstored.doubts()  # one that is cleared from now on may not be loaded yet
        with self._troubles.watching("timetable"):
            served = _served(store.timetables, store.timetable, self._timetable)
            if self._timetable and _is_older(served, self._timetable):
                raise StorageError("The store has gone back to an older timetable. Import again.")
            self._timetable = served
        if "timetable" in self._troubles:
            doubts.append(_TIMETABLE_UNAVAILABLE)
            self._timetable = self._timetable or self._earlier_timetable()
        if loaded := self._timetable:
            checked = with_feed_checks(loaded.content, read_feed_checks(store.folder))
            if checked is not loaded.content:
                self._timetable = replace(loaded, content=checked)
        return self._timetable, list(dict.fromkeys([*doubts, *store.unstored.doubts()]))

    def model(self) -> Loaded[Model] | None:
        """The served model. None, and no trouble, if the store was never fitted."""
        with self._troubles.watching("model"):
            if self._model or self._store.models.promoted() or not self._timetable:
                self._model = _served(self._store.models, self._store.model, self._model)
        self._model = self._model or self._earlier_model()
        return self._model

    def _earlier_timetable(self) -> Loaded[Timetable] | None:
        with suppress(StorageError):
            if whole := self._store.last_whole_timetable():
                return Loaded(whole[0], self._store.timetables.manifest(whole[0]), whole[1])
        return None

    def _earlier_model(self) -> Loaded[Model] | None:
        """The last served model that is whole, for a process that starts on a damaged one."""
        with suppress(StorageError):
            for version in reversed(self._store.models.promoted()[:-1]):
                with suppress(StorageError):
                    manifest = self._store.models.manifest(version)
                    return Loaded(version, manifest, self._store.model(version))
        return None


def _is_older(first: Loaded[Timetable], second: Loaded[Timetable]) -> bool:
    """A rebuilt store starts its numbers again, so the dates must agree."""
    return first.version < second.version and first.manifest["created"] < second.manifest["created"]


def _served(
    versions: Versions, load: Callable[[int], Content], held: Loaded[Content] | None
) -> Loaded[Content]:
    """Load the served version, unless it is the one `held`.

    Manifests are compared too, since a rebuilt store uses the same numbers again.
    """
    version = versions.served()
    if version is None:
        raise StorageError(f"No {versions.kind} is stored. Run `roomcast fit` on this store.")
    manifest = versions.manifest(version)
    if held and (held.version, held.manifest) == (version, manifest):
        return held
    return Loaded(version, manifest, load(version))
