import pytest

from tests.service.in_process import in_process


@pytest.fixture
def api(store):
    """The small campus's app in this process, on Monday 2025-09-08 at 09:30."""
    with in_process(store) as client:
        yield client
