"""How good a set of forecasts was, in the measures that every backtest reports."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from occupancy.arrays import Floats
from occupancy.ventilation.room import design_headcount

ROOMCAST, ALL_SEATS = "Roomcast", "all seats"
"""The two methods that every scorecard has."""


@dataclass(frozen=True)
class Score:
    """How one method's forecasts did on some meetings."""

    rows: int
    pinball: float
    """Mean loss of the upper quantile, in people. Lower is better."""
    mae: float
    """Mean absolute error of the predicted headcount, in people."""
    cover: float
    """Share of meetings at or under the upper headcount."""
    short: float
    """Share of meetings above the design headcount."""
    air: float
    """Design headcount over the seats: the people part of the air, against plain design."""


@dataclass(frozen=True)
class CalibrationBand:
    """Meetings with similar forecasts: their mean forecast and enrolment, and the share covered."""

    predicted: float
    observed: float
    cover: float


@dataclass(frozen=True)
class Scorecard:
    """Roomcast's scores on some meetings, beside the baselines and group by group."""

    overall: dict[str, Score]
    """By method."""
    groups: dict[str, dict[str, Score]]
    """Roomcast's alone: by each way of grouping, such as `building`, and then by group."""
    calibration: Sequence[CalibrationBand] = ()

    @property
    def roomcast(self) -> Score:
        return self.overall[ROOMCAST]

    @property
    def all_seats(self) -> Score:
        return self.overall[ALL_SEATS]

    def as_json(self) -> dict[str, Any]:
        plain = asdict(self)
        groups = {f"by_{way}": scores for way, scores in plain["groups"].items()}
        bands = {"calibration": plain["calibration"]} if self.calibration else {}
        return {"overall": plain["overall"], **groups, **bands}


def pinball_losses(actual: ArrayLike, upper: ArrayLike, quantile: float) -> Floats:
    """Each meeting's loss: `quantile` for a person too few, the rest for a person too many."""
    missed = np.asarray(actual, float) - np.asarray(upper, float)
    return np.asarray(np.maximum(quantile * missed, (quantile - 1) * missed))


def score(
    actual: ArrayLike,
    mean: ArrayLike,
    upper: ArrayLike,
    seats: ArrayLike,
    quantile: float,
    multiplier: Decimal,
) -> Score:
    """Score one or more meetings. `upper` is rounded up to whole people, as it is when served."""
    people = np.asarray(actual, float)
    whole = np.ceil(np.asarray(upper, float) - 1e-9)
    design = _design_headcounts(whole, multiplier)
    return Score(
        rows=len(people),
        pinball=float(pinball_losses(people, whole, quantile).mean()),
        mae=float(np.abs(people - np.asarray(mean, float)).mean()),
        cover=float((people <= whole).mean()),
        short=float((people > design).mean()),
        air=float(design.sum() / np.asarray(seats, float).sum()),
    )


def _design_headcounts(headcounts: ArrayLike, multiplier: Decimal) -> Floats:
    distinct, places = np.unique(np.asarray(headcounts), return_inverse=True)
    return np.array([design_headcount(int(each), multiplier) for each in distinct], float)[places]
