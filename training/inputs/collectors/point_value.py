"""What a controller or a query gives for a point."""

from typing import NamedTuple


class PointValue(NamedTuple):
    point: str
    """Its name in `[points]`."""
    number: float = 0
    fault: str = ""
    """Why it is no reading, if it is none."""
