import hashlib
import json
import pickle

import pytest

from occupancy.errors import StorageError
from occupancy.storage.store import Store
from occupancy.storage.versions import Versions


def rewrite(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))


def test_a_model_file_that_names_a_class_is_refused_and_runs_nothing(store, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder, content = store / "models/1", pickle.dumps(Trap())
    (folder / "model.joblib").write_bytes(content)
    rewrite(folder, checksums={"model.joblib": hashlib.sha256(content).hexdigest()})
    with pytest.raises(StorageError, match="names the class"):
        Store(store).model(1)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_file_is_refused(store):
    path = store / "models/1/model.joblib"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(StorageError, match="checksum"):
        Store(store).model(1)


def test_a_later_format_is_refused_with_the_cure(store):
    rewrite(store / "models/1", format_version=99)
    with pytest.raises(StorageError, match="upgrade"):
        Store(store).model(1)


def test_pruning_keeps_the_newest_and_the_served(tmp_path):
    versions = Versions(tmp_path, "model")
    for number in range(6):
        versions.add(number, {}, {})
    versions.promote(2)
    assert versions.prune(2) == [1, 3, 4]
    assert (versions.numbers(), versions.load(versions.served())) == ([2, 5, 6], 1)


def test_what_a_killed_writer_left_is_cleared_by_the_next(tmp_path):
    (tmp_path / ".unfinished").mkdir()
    (tmp_path / ".unfinished/model.joblib").write_text("half")
    versions = Versions(tmp_path, "model")
    assert versions.numbers() == []
    assert versions.load(versions.add("whole", {}, {})) == "whole"
