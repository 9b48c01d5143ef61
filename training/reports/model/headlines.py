"""The report's two headlines: what is delivered with a model, and how sure that is."""

from collections.abc import Collection
from typing import NamedTuple

from scipy.stats import binomtest

from occupancy.campus.rooms import Room
from training.models.evaluation.air import ALL_BUILDINGS, TermAir, saved_share
from training.models.evaluation.scores import Score, Scorecard

MIN_MEETINGS = 100
"""With fewer, a miss rate of 5% cannot be told from one of 10%."""
_TOLERANCE = 0.03
"""How far under its aim the interval may reach, for a forecast to be said to have held."""
_MANY_GUESSES = 0.2


class ReportHeadline(NamedTuple):
    text: str
    needs_caution: bool


class CoveredShare(NamedTuple):
    """The share of meetings at or under the upper headcount, with its 95% Wilson interval."""

    meetings: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, score: Score) -> "CoveredShare":
        meetings, share = score.rows, score.cover
        interval = binomtest(round(share * meetings), meetings).proportion_ci(method="wilson")
        return cls(meetings, share, *interval)


class Guesses(NamedTuple):
    """How many rooms' design airflow rests on something that no file gave."""

    rooms: int
    seats: int
    areas: int

    @classmethod
    def of(cls, rooms: Collection[Room]) -> "Guesses":
        unlisted = [room for room in rooms if not room.design_outdoor_air_cfm]
        seats = sum(room.seats_estimated for room in unlisted)
        return cls(len(rooms), seats, sum(not room.area_ft2 for room in unlisted))

    @property
    def are_many(self) -> bool:
        return self.seats > _MANY_GUESSES * self.rooms


def air_headline(air: TermAir | None, guesses: Guesses) -> ReportHeadline:
    if not air:
        return ReportHeadline("No saving can be shown for this set-up.", True)
    over = f"Over {air['term']}, Roomcast"
    percent = round(100 * saved_share(air["by_building"][ALL_BUILDINGS]))
    if percent == 0:
        return ReportHeadline(f"{over} saves no outdoor air against design airflow.", True)
    change = f"{abs(percent)}% {'less' if percent > 0 else 'more'} outdoor air than design airflow"
    if guesses.are_many:
        return ReportHeadline(
            f"{over} asks for very roughly {change}: seats had to be guessed.", True
        )
    return ReportHeadline(f"{over} asks for {change}.", percent < 0)


def forecast_headline(backtest: Scorecard | None, aim: float, guesses: Guesses) -> ReportHeadline:
    if not backtest:
        return ReportHeadline(
            "Not tested: there are too few settled meetings for a backtest.", True
        )
    coverage = CoveredShare.of(backtest.roomcast)
    if coverage.high < aim - 0.01:
        return ReportHeadline("Use with care: the forecasts ran low.", True)
    if coverage.meetings < MIN_MEETINGS:
        return ReportHeadline(
            f"Too early to tell: only {coverage.meetings} meetings were tested.", True
        )
    if coverage.low < aim - _TOLERANCE:
        return ReportHeadline("Not yet clear: the forecasts may run somewhat low.", True)
    if backtest.roomcast.pinball >= backtest.all_seats.pinball:
        return ReportHeadline(
            "The forecasts are safe, but no sharper than filling every seat.", True
        )
    if guesses.are_many:
        return ReportHeadline("The forecasts held, but guessed seats make the test too easy.", True)
    return ReportHeadline("The forecasts held on meetings that the model had not seen.", False)
