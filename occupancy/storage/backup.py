"""The store and its database in one zip file. Either can be in use while it is made or restored."""

import datetime as dt
import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from occupancy.bookings.coming import Coming
from occupancy.bookings.freshness import freshness
from occupancy.bookings.overrides import Override
from occupancy.bookings.restoring import holding_all_of, with_choices_of
from occupancy.bookings.timetable import ROOM_LIST, Change, Timetable
from occupancy.campus.moments import on_the_clock
from occupancy.errors import BadInput, StorageError
from occupancy.history import command_author
from occupancy.sensors.co2 import CO2_HOLD_SECONDS, CO2_SILENCE_SECONDS
from occupancy.sensors.readings import COUNT_FRESH_SECONDS, HAND
from occupancy.storage import feed_checks
from occupancy.storage.database import Database
from occupancy.storage.database.marker import read_marker
from occupancy.storage.database_settings import MARKER_FILE
from occupancy.storage.store import Store
from occupancy.storage.unstored import SETTINGS, parts_in_use
from occupancy.storage.versions import as_storage_error

_FOLDERS = ("models", "savings")
_PARTS = (*_FOLDERS, "timetables", feed_checks.FILE)
_KEPT_READINGS_SECONDS = CO2_SILENCE_SECONDS + CO2_HOLD_SECONDS
"""No older reading raises a room's air."""


class Restored(NamedTuple):
    replaced: Path | None
    """A backup of what the store held before, if it held a campus."""
    kept: list[Override]
    """The coming overrides that the backup lacked, or had otherwise."""
    outdated: list[str]
    """What the store had a later update of. Each is a doubt until it is imported again."""
    may_lack_overrides: bool
    """Whether the store's database was lost. That stays a doubt until `start_afresh`."""


def back_up(store: Store, database: Database | None, path: Path) -> None:
    """The file appears whole or not at all, and only its owner may read it."""
    if store.timetables.served() is None:
        raise BadInput(f"{store.folder} holds no timetable. Name the store with --store.")
    with as_storage_error(f"write {path}"), _scratch_beside(path) as copy:
        with store.locked():
            for part in (store.folder / name for name in _PARTS):
                if part.exists():
                    (shutil.copytree if part.is_dir() else shutil.copy)(
                        part, copy.folder / part.name
                    )
            copy.unstored.mark(store.unstored.names())
        _check_is_whole(copy)
        if database and database.exists():
            Database(copy.folder).take_rows_of(database)
        archive = Path(shutil.make_archive(str(copy.folder), "zip", copy.folder))
        archive.chmod(0o600)
        with archive.open("rb+") as file:
            os.fsync(file.fileno())
        archive.replace(path)


def restore(path: Path, store: Store, database: Database) -> Restored:
    """Put a backup in place of what a store and its database hold, without lowering any air.

    So decisions, rooms' ids, coming overrides and the latest readings stay as they are, later
    bookings are held, and nothing that was undone comes back.
    """
    store.folder.mkdir(parents=True, exist_ok=True)
    with _scratch_beside(store.folder / "restore") as copy:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(copy.folder)
            timetable = _check_is_whole(copy)
        except (OSError, zipfile.BadZipFile, zlib.error, EOFError, StorageError) as error:
            raise BadInput(f"{path} is not a whole backup. {str(error).rstrip('.')}.") from None
        saved, now = Database(copy.folder), int(time.time())
        saved.open()
        whole = _whole_database(store, database)
        may_lack_overrides = not whole and (store.folder / MARKER_FILE).exists()
        replaced = _keep_the_present(store, whole)
        present, lost = _present(store, copy, timetable, now)
        if present:
            with suppress(BadInput):  # the settings then differ, which is a doubt
                timetable = with_choices_of(timetable, present)
        with store.locked():
            overrides, kept = _overrides_to_restore(saved, whole or database, now)
            outdated = _outdated(timetable, present, now)
            store.unstored.mark([*copy.unstored.names(), *lost, *outdated])
            with suppress(StorageError):  # damage is a reason to restore
                _keep_readings(whole or database, saved, now)
            database.take_rows_of(saved, overrides, is_whole=not may_lack_overrides)
            with as_storage_error(f"write to {store.folder}"):
                for name in (*_FOLDERS, feed_checks.FILE):
                    _swap(store.folder / name, copy.folder / name)
            restored = Change(now, command_author(), f"Restored the backup {path.name}.")
            if present:
                clock = on_the_clock(now, present.campus.zone).replace(tzinfo=None)
                timetable = holding_all_of(timetable, present, Coming(present.campus, clock))
            store.serve_timetable(timetable.noting(restored))
    return Restored(replaced, kept, store.unstored.names(), may_lack_overrides)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Store]:
    """An empty store on the same disk, so that its parts can be moved by renaming."""
    with TemporaryDirectory(prefix=".roomcast-", dir=path.parent) as folder:
        (store := Store(Path(folder, "store"))).folder.mkdir()
        yield store


def _check_is_whole(store: Store) -> Timetable:
    if (version := store.timetables.served()) is None:
        raise StorageError("It holds no timetable.")
    if (model := store.models.served()) is not None:
        store.model(model)
    return store.timetable(version)


def _whole_database(store: Store, database: Database) -> Database | None:
    """The database that has all the store's overrides: in a move to a server, its own file."""
    with suppress(StorageError):
        marker = read_marker(store.folder)
        is_in_its_file = marker and marker.backend == "sqlite"
        for each in (Database(store.folder), database) if is_in_its_file else (database,):
            with suppress(StorageError):
                if each.exists():
                    each.overrides.all()
                    return each
    return None


def _keep_the_present(store: Store, database: Database | None) -> Path | None:
    """A backup of what is about to be replaced, if one can be made."""
    path = store.folder / f"before-restore-{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%SZ}.zip"
    with suppress(StorageError, BadInput):  # damage is a reason to restore
        back_up(store, database, path)
    return path if path.exists() else None


def _present(
    store: Store, backup: Store, saved: Timetable, now: int
) -> tuple[Timetable | None, set[str]]:
    """The latest timetable that can be had, and the parts that a damaged one may have changed."""
    served = store.timetables.served()
    version, whole = store.last_whole_timetable() or (None, None)
    if served is None or served == version:
        return whole, set()
    with suppress(StorageError):
        is_saved = served == backup.timetables.served()
        if is_saved and store.timetables.manifest(served) == backup.timetables.manifest(served):
            return saved, set()
    return whole, parts_in_use(whole or saved, now)


def _overrides_to_restore(
    saved: Database, database: Database, now: int
) -> tuple[list[Override], list[Override]]:
    """All that are to stand, and those of them that are kept from the present database."""
    restored = {each.id: each for each in saved.overrides.all()}
    try:
        coming = {each.id: each for each in database.overrides.all() if now < each.end}
        latest = database.overrides.since(-1)
    except StorageError:
        return list(restored.values()), []
    kept = [each for each in coming.values() if each != restored.get(each.id)]
    standing = {i: latest.get(i, each) if each.closed else each for i, each in restored.items()}
    return list(filter(None, (standing | coming).values())), kept


def _keep_readings(present: Database, saved: Database, now: int) -> None:
    """Add to a backup the readings that may still raise air, with every hand count's evidence."""
    readings, hand_counts = present.readings, present.readings.of_sensor("headcount", HAND)
    saved.readings.add(readings.latest(_KEPT_READINGS_SECONDS, now))
    saved.mistimed.add(present.mistimed.since(-1))
    for room_id, at in ((each.room_id, at) for each in hand_counts for at in each.at.tolist()):
        near = at - COUNT_FRESH_SECONDS, at + COUNT_FRESH_SECONDS + 1
        saved.readings.add(readings.of_room(room_id, "headcount", *near))


def _outdated(restored: Timetable, present: Timetable | None, now: int) -> list[str]:
    if present is None:
        return []
    sources = (
        each for each in present.sources.values() if not freshness(each, present, now).is_past
    )
    names = [
        each.label
        for each in sources
        if each.name not in restored.sources or restored.sources[each.name].digests != each.digests
    ]
    listed = ([room for room in each.rooms.values() if room.listed] for each in (restored, present))
    names += [ROOM_LIST] * (next(listed) != next(listed))
    return names + [SETTINGS] * (restored.campus != present.campus)


def _swap(present: Path, restored: Path) -> None:
    """What is replaced goes into the scratch folder, and is deleted with it."""
    if present.exists():
        present.rename(restored.with_suffix(".replaced"))
    if restored.exists():
        restored.rename(present)
