"""Numbered, immutable folders of one kind of thing, and a pointer to the one that is served."""

import datetime as dt
import hashlib
import io
import json
import pickle
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from occupancy.errors import BadInput, StorageError
from occupancy.storage.files import flush_folder, replace_file, write_to_disk

FORMAT = 3
MANIFEST = "manifest.json"
_POINTER = "served.json"
_UNFINISHED = ".unfinished"

Manifest = dict[str, Any]


class _BuiltinsOnly(pickle.Unpickler):
    """Loads only built-in values. A pickle can run code only by naming a class or function."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the class {module}.{name}, which is refused")


@contextmanager
def as_storage_error(work: str) -> Iterator[None]:
    """Turn any exception into a `StorageError`: a damaged pickle can raise nearly anything."""
    try:
        yield
    except StorageError:
        raise
    except Exception as error:
        raise StorageError(f"Cannot {work}: {str(error)[:300]}.") from error


@dataclass(frozen=True)
class Versions:
    """The versions of the model, or of the timetable.

    Whoever writes holds the store's lock. Readers need none: every change is one rename.
    """

    folder: Path
    kind: str

    def numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self.folder.glob("*") if path.name.isdecimal())

    def promoted(self) -> list[int]:
        """The versions that a rollback passes through, with the served one last."""
        path = self.folder / _POINTER
        with as_storage_error(f"read {path}"):
            return [int(n) for n in json.loads(path.read_bytes())] if path.exists() else []

    def served(self) -> int | None:
        return next(reversed(self.promoted()), None)

    def newest(self) -> int | None:
        """The highest number given so far. The pointer may know of one whose folder is gone."""
        numbers = self.numbers()
        with suppress(StorageError):
            numbers += self.promoted()
        return max(numbers, default=None)

    def manifest(self, version: int) -> Manifest:
        with as_storage_error(f"read {self.kind} version {version}"):
            manifest = dict(json.loads((self.folder / str(version) / MANIFEST).read_bytes()))
            if manifest["format_version"] > FORMAT:
                raise ValueError("a later release of Roomcast wrote it, so upgrade this one")
            return manifest

    def read(self, version: int, name: str) -> bytes:
        with as_storage_error(f"read {self.kind} version {version}"):
            content = (self.folder / str(version) / name).read_bytes()
            if hashlib.sha256(content).hexdigest() != self.manifest(version)["checksums"][name]:
                raise ValueError(f"{name} is damaged (its checksum differs)")
            return content

    def load(self, version: int) -> Any:
        with as_storage_error(f"read {self.kind} version {version}"):
            content = self.read(version, f"{self.kind}.joblib")
            return _BuiltinsOnly(io.BytesIO(content)).load()

    def add(self, plain: object, facts: Manifest, files: Mapping[str, bytes]) -> int:
        """Store built-in values as a new version, which is not yet served."""
        files = {f"{self.kind}.joblib": _as_joblib(plain), **files}
        version = (self.newest() or 0) + 1
        manifest = {
            "format_version": FORMAT,
            "created": dt.datetime.now(dt.UTC).isoformat(timespec="seconds"),
            "checksums": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
            **facts,
        }
        with as_storage_error(f"write to {self.folder}"):
            unfinished = self._scratch()
            unfinished.mkdir(parents=True)
            for name, content in files.items():
                write_to_disk(unfinished / name, content)
            write_to_disk(unfinished / MANIFEST, json.dumps(manifest, indent=1).encode())
            flush_folder(unfinished)
            unfinished.rename(self.folder / str(version))
            flush_folder(self.folder)
        return version

    def promote(self, version: int) -> None:
        """Serve a version."""
        try:
            earlier = [each for each in self.promoted() if each != version]
        except StorageError:  # promoting is how a damaged pointer is mended
            earlier = []
        self._write_pointer([*earlier, version])

    def before_served(self) -> int:
        """The version that a rollback would serve."""
        if len(promoted := self.promoted()) < 2:
            raise BadInput(f"No {self.kind} was served before this one, so there is no way back.")
        return promoted[-2]

    def roll_back(self) -> None:
        self._write_pointer(self.promoted()[:-1])

    def prune(self, keep: int) -> list[int]:
        """Delete all but the `keep` newest versions and the `keep` last served."""
        kept = self.promoted()[-keep:]
        unwanted = [version for version in self.numbers()[:-keep] if version not in kept]
        if unwanted:
            self._write_pointer([version for version in self.promoted() if version not in unwanted])
        with as_storage_error(f"delete from {self.folder}"):
            for version in unwanted:
                shutil.rmtree((self.folder / str(version)).rename(self._scratch()))
        return unwanted

    def _scratch(self) -> Path:
        """A free name, cleared of whatever a killed writer left under it."""
        shutil.rmtree(self.folder / _UNFINISHED, ignore_errors=True)
        return self.folder / _UNFINISHED

    def _write_pointer(self, promoted: list[int]) -> None:
        with as_storage_error(f"write to {self.folder}"):
            replace_file(self.folder / _POINTER, json.dumps(promoted).encode())


class NewestServed(Versions):
    """Versions that are never rolled back, so that a lost or outdated pointer loses nothing."""

    def served(self) -> int | None:
        return self.newest()


def _as_joblib(plain: object) -> bytes:
    """Values as a joblib file. `Versions.load` reads it without joblib, which can run code."""
    import joblib

    file = io.BytesIO()
    joblib.dump(plain, file, protocol=4)
    with as_storage_error("store anything but built-in values"):
        _BuiltinsOnly(io.BytesIO(file.getvalue())).load()
    return file.getvalue()
