import pytest

from training.sample.weather import write_weather


@pytest.fixture(scope="session")
def epw(tmp_path_factory):
    path = tmp_path_factory.mktemp("weather") / "synthetic.epw"
    write_weather(path)
    return path
