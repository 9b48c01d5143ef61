"""Learns the enrolment model: a history and a forest for each rung."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from occupancy.arrays import Floats
from occupancy.campus.vocabulary import term_order
from occupancy.meeting import Meeting
from occupancy.model.enrollment.features import RUNG_KINDS, Scaling, scales
from occupancy.model.enrollment.model import FEW_MEETINGS, EnrollmentModel, Rung
from occupancy.model.forest import Forest
from occupancy.model.sizes import SizeClusters
from training.models.enrollment.examples import Examples, RungData
from training.models.evaluation.scores import pinball_losses
from training.models.forests import grow_forest

TREES = 64
_MIN_TREES = 6
_ROWS_PER_TREE = 12_000
"""Nearly 50 for each leaf that a tree may have. More take longer, and split no better."""
_SPARE_RUNG_SHARE_OF_TREES = 0.33
_MAX_FILL_QUANTILE = 0.999
_MIN_CAPS_OVER_SEATS = 30
_CLEARLY_BETTER = 0.8


class _Growth(NamedTuple):
    """How a rung's forest is grown."""

    min_leaf: int
    share_of_trees: float = 1
    marks: tuple[float, ...] = ()
    """Fills that splits should tell apart, besides the mean. Classes pile up at their limit."""


_GROWTH = {
    "cap": _Growth(8, marks=(0.6, 0.8, 0.95, 1, 1.1)),
    "course": _Growth(12, 0.75),
    "class": _Growth(8, marks=(0.5, 0.6, 0.7, 0.8, 0.9, 0.999)),
    "room": _Growth(60, _SPARE_RUNG_SHARE_OF_TREES),
}


def learn_enrollment(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, trees: int = TREES
) -> EnrollmentModel:
    """Learns each rung that has enough meetings, from those with a settled enrolment above 0."""
    return start_enrollment(meetings, sizes, quantile, trees).result()


def start_enrollment(
    meetings: Sequence[Meeting], sizes: SizeClusters, quantile: float, trees: int = TREES
) -> Future[EnrollmentModel]:
    """The same, but it returns once the examples are made, and leaves the trees growing."""
    meetings = sorted(meetings, key=lambda meeting: term_order(meeting.term))
    capped = sum(map(RUNG_KINDS["cap"].applies, meetings))
    beside, growing = ThreadPoolExecutor(1), dict[str, Future[Rung]]()
    for name, kind in RUNG_KINDS.items():
        own = list(filter(kind.applies, meetings))
        if len(own) < min(FEW_MEETINGS, len(meetings)):
            continue
        growth = _GROWTH[name]
        if name == "course" and "cap" in growing and capped > 0.9 * len(own):
            # The cap's rung answers nearly every request.
            growth = growth._replace(share_of_trees=_SPARE_RUNG_SHARE_OF_TREES)
        data, scaling = RungData(kind, own), _scaling(name, own, quantile)
        growing[name] = beside.submit(_grow_rung, data, data.examples(), scaling, growth, trees)

    def assembled() -> EnrollmentModel:
        rungs = {name: rung.result() for name, rung in growing.items()}
        return EnrollmentModel(quantile, rungs, sizes, _max_fills(meetings, sizes))

    model = beside.submit(assembled)
    beside.shutdown(wait=False)
    return model


def _scaling(rung: str, meetings: Sequence[Meeting], quantile: float) -> Scaling:
    """What a rung's forest answers with a share of."""
    if rung == "class":
        return "beyond_seats"
    return "within_seats" if rung == "cap" and _seats_bind(meetings, quantile) else "as_listed"


def _seats_bind(meetings: Sequence[Meeting], quantile: float) -> bool:
    """Whether, where a cap exceeds the seats, enrolment clearly follows the seats."""
    over = [m for m in meetings if m.enrollment_cap > m.room_capacity]
    if len(over) < _MIN_CAPS_OVER_SEATS:
        return False
    people = np.array([meeting.enrollment for meeting in over])

    def loss(limits: list[int]) -> float:
        uppers = np.multiply(limits, np.quantile(people / limits, quantile))
        return float(pinball_losses(people, uppers, quantile).mean())

    by_seats, by_cap = loss([m.room_capacity for m in over]), loss([m.enrollment_cap for m in over])
    return by_seats < _CLEARLY_BETTER * by_cap


def _max_fills(meetings: Sequence[Meeting], sizes: SizeClusters) -> tuple[float, ...]:
    """For each size cluster, nearly the highest share of the seats enrolled, and at least 1."""
    fills = np.array([meeting.enrollment / meeting.room_capacity for meeting in meetings])
    clusters = np.array([sizes.of(meeting.room_capacity) for meeting in meetings])
    highest = (
        np.quantile([1, *fills[clusters == at]], _MAX_FILL_QUANTILE, method="higher")
        for at in range(len(sizes.medoids))
    )
    return tuple(max(float(fill), 1) for fill in highest)


def _grow_rung(
    data: RungData, examples: Examples, scaling: Scaling, growth: _Growth, trees: int
) -> Rung:
    scale = scales(examples.table, data.numbers, scaling).astype(float)
    forest = _forest(examples, scale, growth, trees)
    return Rung(data.rows, data.history(), forest, len(data.meetings), scaling)


def _forest(examples: Examples, scale: Floats, growth: _Growth, trees: int) -> Forest:
    """Grows a forest of the fill. A miss in a large class is more people, so those weigh more."""
    fills = examples.people / scale
    # This grows with the fill near 1, and with its log far above. So splits tell an overfull room
    # from a very overfull one, while a single wild fill does not steer them.
    tempered = 3 * np.log1p(fills**2)
    split_on = np.column_stack([tempered, fills[:, None] > growth.marks])
    min_leaf_for_little_data = round(3000 / len(fills) ** 0.7)
    return grow_forest(
        examples.table,
        fills,
        split_on=split_on if growth.marks else tempered,
        importance=np.sqrt(scale),
        weights=examples.recency * np.sqrt(scale),
        min_leaf=max(growth.min_leaf, min_leaf_for_little_data),
        trees=max(round(trees * growth.share_of_trees), _MIN_TREES),
        rows_per_tree=_ROWS_PER_TREE,
    )
