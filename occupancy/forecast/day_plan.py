"""A room's day: its needs and doubts, and the answers where nothing else is known."""

from bisect import bisect_right
from decimal import Decimal

from occupancy.forecast.doubt import Doubt
from occupancy.forecast.needs import Need
from occupancy.forecast.period import Period, joined
from occupancy.forecast.rules import answer
from occupancy.ventilation.room import Space


class DayPlan:
    """Each answer is worked out when it is first asked for, and kept."""

    def __init__(
        self,
        midnights: tuple[int, int],
        needs: list[Need],
        doubts: list[Doubt],
        space: Space,
        multiplier: Decimal,
    ) -> None:
        self.needs, self.doubts, self.space, self._multiplier = needs, doubts, space, multiplier
        edges = {edge for need in needs for edge in (need.start, need.end)}
        edges |= {edge for doubt in doubts for edge in (doubt.start, doubt.end)}
        self.edges = sorted(edge for edge in edges if midnights[0] <= edge <= midnights[1])
        """The moments at which a need or a doubt starts or ends, from midnight to midnight."""
        self._answers: list[Period | None] = [None] * (len(self.edges) - 1)

    @property
    def periods(self) -> list[Period]:
        """The whole day's answers, as consecutive periods."""
        return joined(map(self._answer, range(len(self._answers))))

    def period_from(self, at: int) -> Period:
        """The answer at a moment of the day, with the `end` at which it next changes."""
        first = last = min(bisect_right(self.edges, at), len(self._answers)) - 1
        period = self._answer(first)
        while last + 1 < len(self._answers) and self._answer(last + 1)[2:] == period[2:]:
            last += 1
        return period if last == first else period._replace(end=self.edges[last + 1])

    def under_way(self, at: int) -> tuple[list[Need], list[Doubt]]:
        return (
            [each for each in self.needs if each.start <= at < each.end],
            [each for each in self.doubts if each.start <= at < each.end],
        )

    def _answer(self, edge: int) -> Period:
        if not (period := self._answers[edge]):
            start, end = self.edges[edge : edge + 2]
            period = answer(start, end, *self.under_way(start), (), self.space, self._multiplier)
            self._answers[edge] = period
        return period
