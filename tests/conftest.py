import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from tests import campuses
from tests.running import serving
from tests.training.inputs.importing.campus import CLASSES, Campus, sections

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def _fitted_once(tmp_path_factory, name, write):
    """Test workers share a parent folder, so the first to need a store fits it for all."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / name
    with FileLock(f"{folder}.lock"):
        if not (folder / "store").exists():
            folder.mkdir(exist_ok=True)
            campuses.fitted(write(folder), folder / "store")
    return folder / "store"


@pytest.fixture(scope="session")
def small_store(tmp_path_factory):
    return _fitted_once(tmp_path_factory, "small", campuses.small)


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory):
    return _fitted_once(tmp_path_factory, "sample", lambda f: campuses.synthetic(f, 4, 4, 4))


@pytest.fixture
def store(small_store, tmp_path):
    """The small campus, to change at will."""
    return shutil.copytree(small_store, tmp_path / "store")


@pytest.fixture(scope="module")
def small(small_store, tmp_path_factory):
    with serving(shutil.copytree(small_store, tmp_path_factory.mktemp("served") / "s")) as client:
        yield client


@pytest.fixture(scope="module")
def sample(sample_store, tmp_path_factory):
    with serving(shutil.copytree(sample_store, tmp_path_factory.mktemp("served") / "s")) as client:
        yield client


@pytest.fixture
def empty(tmp_path):
    return Campus(tmp_path)


@pytest.fixture
def campus(empty):
    """Five classes. On Mondays SCI-101, with 200 seats, holds 82 at 09:00 and 40 at 11:00."""
    empty.load(sections(*CLASSES))
    return empty
