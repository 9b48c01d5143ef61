"""The published RIT and SUNY regressions, with their plain negative-binomial quantile."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, exp

from occupancy.meeting import MAX_PEOPLE, NO_TIME, Basis, Forecast, Meeting
from occupancy.model.sizes import SizeClusters
from occupancy.names import match_key

NUMBERS = ("room_capacity", "weekly_hours")
_TIMES = ("morning", "afternoon", "evening")
_TIME_EDGES = (12 * 60, 17 * 60)

Variables = dict[str, str | float]


def variables(meeting: Meeting, sizes: SizeClusters) -> Variables:
    """A meeting as the regressions see it. What is not known is empty or 0."""
    start = meeting.start_time
    return {
        "acad_group": match_key(meeting.acad_group or meeting.subject),
        "level": meeting.level,
        "size": sizes.labels[sizes.of(meeting.room_capacity)],
        "time": "" if start == NO_TIME else _TIMES[bisect_right(_TIME_EDGES, start)],
        "days": meeting.days,
        "building": match_key(meeting.building),
        "campus": match_key(meeting.campus),
        "room_capacity": meeting.room_capacity,
        "weekly_hours": meeting.weekly_hours,
    }


def cell(term: str, values: Variables) -> tuple[str, float]:
    """A term like `acad_group:level` or `room_capacity` as a category, and what multiplies it."""
    categories, factor = [], 1.0
    for name in term.split(":"):
        if name in NUMBERS:
            factor *= float(values[name])
        else:
            categories.append(str(values[name]))
    return ":".join(categories), factor


@dataclass(frozen=True)
class RegressionStage:
    """One fit of a regression."""

    intercept: float
    effects: dict[str, dict[str, float]]
    """By term, the coefficient of each category that was seen."""
    theta: float | None

    def log_mean(self, values: Variables) -> float | None:
        """The log of the mean; None if a category was never seen, or a number is missing."""
        total = self.intercept
        for term, effects in self.effects.items():
            category, factor = cell(term, values)
            if category not in effects or not factor:
                return None
            total += effects[category] * factor
        return total


@dataclass(frozen=True)
class Regression:
    """A published regression, with simpler fits for meetings unlike any that it has seen."""

    basis: Basis
    sizes: SizeClusters
    stages: tuple[RegressionStage, ...]
    """Fits of the published terms, then of ever fewer. The first that knows a meeting answers."""
    most: dict[str, float]
    """The highest value of each number that was seen.

    Beyond it an exponential would run away, so people grow in proportion to the seats.
    """

    def forecast(self, meetings: Sequence[Meeting], quantile: float) -> list[Forecast]:
        return [self._forecast(meeting, quantile) for meeting in meetings]

    def _forecast(self, meeting: Meeting, quantile: float) -> Forecast:
        values = variables(meeting, self.sizes)
        values |= {name: min(float(values[name]), most) for name, most in self.most.items()}
        for stage in self.stages:
            if (log_mean := stage.log_mean(values)) is not None:
                break
        beyond = meeting.room_capacity / float(values["room_capacity"])
        mean = min(exp(min(log_mean or 0, 20)) * beyond, MAX_PEOPLE)
        warnings = () if stage is self.stages[0] else ("pooled_estimate",)
        return Forecast(
            mean, max(count_quantile(quantile, mean, stage.theta), 1), self.basis, warnings
        )


def count_quantile(level: float, mean: float, theta: float | None) -> int:
    """A quantile of the NB distribution, or of the Poisson where theta is infinite (None)."""
    from scipy import special  # only these two regressions need it, and it takes 20 MB

    if theta is None:
        count = special.pdtrik(level, mean)
    else:
        count = special.nbdtrik(level, theta, theta / (theta + mean))
    return ceil(min(count, MAX_PEOPLE)) if count > 0 else 0
