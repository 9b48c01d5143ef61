import pytest

from tests.training.inputs.importing.campus import CLASSES, Campus, sections


@pytest.fixture
def empty(tmp_path):
    return Campus(tmp_path)


@pytest.fixture
def campus(empty):
    """With its five classes imported."""
    empty.load(sections(*CLASSES))
    return empty
