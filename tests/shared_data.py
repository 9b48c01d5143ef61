"""Real campus data, which lies beside the checkout and is never copied into it."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def unavailable(what):
    """Skip the test on a developer's machine; in CI, where everything is installed, fail it."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def shared(name):
    path = SHARED / name
    if not path.exists():
        unavailable(f"../shared/{name}")
    return path
