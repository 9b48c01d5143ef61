"""How soon a saving would pay for the work."""

from typing import NamedTuple

from training.reports.savings.saving import Saving

DAYS_A_YEAR = 365


class Payback(NamedTuple):
    """Simple payback, without interest. It is given in years only from a year or more of days."""

    cost: float
    days: int

    def share(self, saving: Saving) -> float:
        """The share of the cost that the days' saving pays."""
        return saving.cost / self.cost

    def years(self, saving: Saving) -> float | None:
        """The years until it has paid. None if it never does, or the days are too few to say."""
        if self.days < DAYS_A_YEAR or saving.cost <= 0:
            return None
        return self.days / DAYS_A_YEAR / self.share(saving)
