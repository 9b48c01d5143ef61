import joblib
import numpy as np
import pytest

from occupancy.errors import StorageError
from occupancy.storage.store import Store
from occupancy.storage.versions import Versions


def test_joblib_opens_what_is_stored(small_store):
    store = Store(small_store)
    for versions in (store.models, store.timetables):
        path = versions.folder / "1" / f"{versions.kind}.joblib"
        assert joblib.load(path) == versions.load(1)


def test_a_value_that_could_not_be_read_back_is_never_stored(tmp_path):
    versions = Versions(tmp_path, "model")
    with pytest.raises(StorageError, match="built-in values"):
        versions.add({"weights": np.ones(3)}, {}, {})
    assert versions.numbers() == []
