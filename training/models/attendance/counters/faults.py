"""The signs of a failing counter in a room's latest classes, and of one that has recovered."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, median, quantiles

from occupancy.model.counters import CounterDoubt, DoubtReason
from training.models.attendance.counters.expectations import Compared
from training.models.attendance.counters.proof import fullest_classes, is_proof

WEEK_DAYS = 7
DROPPED, RECOVERED_FROM_DROP = 0.6, 0.8
"""Limits on the median of `Compared.to_usual`."""
DRIFTING, RECOVERED_FROM_DRIFT = 0.75, 0.85
"""Limits on the median of `Compared.to_peers`."""
_DRIFTING_TOGETHER = 0.9
"""A limit on its upper quartile. Classes that shrink by themselves differ; a drift takes all."""
_MIN_CLASSES = 3
_MIN_CLASSES_FOR_DRIFT = 5
_MAX_CONFIRMING = 10
_MAX_SHARE_STILL_LOW = 0.25
_STUCK_SHARE = 1 / 3
"""Of a week's classes, with one and the same count."""
_REASON_FOR_COUNT: dict[int, DoubtReason] = {0: "dropped", 1: "binary"}
"""Zeros may be cancelled classes."""


def find_fault(classes: Sequence[Compared]) -> CounterDoubt | None:
    """What is wrong with a counter, if anything, from its room's classes in order of time."""
    return _dead_week(classes) or _stuck(classes) or _dropped(classes) or _drifting(classes)


def has_recovered(classes: Sequence[Compared], doubt: CounterDoubt) -> bool:
    """Whether the counts are clearly back to what was expected of them before the doubt."""
    live = [each for each in classes if each.counted.day >= doubt.since and not each.on_dead_day]
    if not live or classes[-1].on_dead_day or _stuck(live):
        return False
    week = _latest(_comparable(live), _MIN_CLASSES_FOR_DRIFT)
    if len(week) < _MIN_CLASSES:
        held = [each.counted for each in _latest(live, _MIN_CLASSES) if each.was_held]
        return is_proof(fullest_classes(held))
    still_low = [max(each.to_usual or 0, each.to_peers or 0) < DROPPED for each in week]
    if fmean(still_low) > _MAX_SHARE_STILL_LOW:
        return False
    if _to_peers(week) >= RECOVERED_FROM_DRIFT:
        return True
    return doubt.reason != "drifting" and _to_usual(week) >= RECOVERED_FROM_DROP


def _dead_week(classes: Sequence[Compared]) -> CounterDoubt | None:
    """Finds a counter by which no class was held, on more than one day running."""
    week = _latest(classes, _MIN_CLASSES)
    if len(week) < _MIN_CLASSES or not all(each.on_dead_day for each in week):
        return None
    if week[0].counted.day == week[-1].counted.day:  # a holiday
        return None
    counts = {each.counted.headcount for each in week}
    if max(counts) == 0:
        return _doubt("dropped", week, f"It counted nobody in {len(week)} classes running.")
    if max(counts) == 1:
        return _doubt("binary", week, f"It read only 0 and 1 in {len(week)} classes running.")
    if len(counts) == 1 or not any(each.counted.moved for each in week):
        return _doubt("stuck", week, f"Its count did not move with {len(week)} classes running.")
    return _doubt("dropped", week, f"It counted few people in {len(week)} classes running.")


def _stuck(classes: Sequence[Compared]) -> CounterDoubt | None:
    """Finds a counter that sticks for part of each day."""
    week = _latest(classes, _MIN_CLASSES)
    suspect = [week[at].counted for at in range(len(week)) if _looks_stuck(week, at)]
    for headcount, times in Counter(each.headcount for each in suspect).most_common(1):
        days = {each.day for each in suspect if each.headcount == headcount}
        if len(days) > 1 and times >= max(_MIN_CLASSES, _STUCK_SHARE * len(week)):
            reason = _REASON_FOR_COUNT.get(headcount, "stuck")
            return _doubt(reason, week, f"It read {headcount} in {times} of {len(week)} classes.")
    return None


def _looks_stuck(week: Sequence[Compared], at: int) -> bool:
    """Whether a count is next to nobody, did not move, or is low and the same as a neighbour's."""
    compared, counted = week[at], week[at].counted
    if counted.headcount and (compared.is_stray or not counted.moved):
        return True
    is_low = compared.to_usual is not None and compared.to_usual < DROPPED
    if not is_low or compared.on_dead_day:
        return False
    neighbours = (*week[max(at - 1, 0) : at], *week[at + 1 : at + 2])
    return any(
        each.counted.day == counted.day and each.counted.headcount == counted.headcount
        for each in neighbours
    )


def _dropped(classes: Sequence[Compared]) -> CounterDoubt | None:
    """Finds a counter whose classes fell at once, against their own latest meetings."""
    week = _latest(_comparable(classes), _MIN_CLASSES)
    if len(week) < _MIN_CLASSES or (ratio := _to_usual(week)) >= DROPPED:
        return None
    evidence = f"Its classes fell together, to {ratio:.0%} of their usual size."
    return _doubt("dropped", week, evidence)


def _drifting(classes: Sequence[Compared]) -> CounterDoubt | None:
    """Finds a counter whose classes have shrunk more than similar ones in other rooms."""
    week = _latest(_comparable(classes), _MIN_CLASSES_FOR_DRIFT)
    if len(week) < _MIN_CLASSES_FOR_DRIFT or (ratio := _to_peers(week)) >= DRIFTING:
        return None
    upper_quartile = quantiles((each.to_peers or 0 for each in week), method="inclusive")[-1]
    if upper_quartile >= _DRIFTING_TOGETHER:
        return None
    evidence = f"Its classes shrank together, to {ratio:.0%} of what is usual by this week of term."
    return _doubt("drifting", week, evidence)


def _doubt(reason: DoubtReason, classes: Sequence[Compared], evidence: str) -> CounterDoubt:
    """A doubt from at least a week back, since a fault shows only in classes that met before."""
    week_ago = classes[-1].counted.day - dt.timedelta(WEEK_DAYS - 1)
    return CounterDoubt(reason, min(classes[0].counted.day, week_ago), evidence)


def _comparable(classes: Sequence[Compared]) -> list[Compared]:
    """The classes that have earlier meetings to be compared with, and at which people were seen."""
    return [
        each
        for each in classes
        if each.to_usual and each.counted.headcount and not each.on_dead_day
    ]


def _latest(classes: Sequence[Compared], at_least: int) -> Sequence[Compared]:
    """The classes of the last seven days, and earlier ones where those are too few."""
    if not classes:
        return classes
    today = classes[-1].counted.day
    in_week = sum((today - each.counted.day).days < WEEK_DAYS for each in classes)
    return classes[-max(in_week, at_least) :]


def _to_usual(classes: Sequence[Compared]) -> float:
    return median(each.to_usual or 0 for each in classes)


def _to_peers(classes: Sequence[Compared]) -> float:
    return median(each.to_peers or 0 for each in classes)


def fall_was_real(doubted: Sequence[Compared], confirmed: Sequence[Compared]) -> bool:
    """Whether classes that a hand count vouches for are as small as they were while in doubt.

    If they are larger, the counter was mended before it was checked.
    """
    turnouts = defaultdict(list)
    for each in doubted:
        if not each.is_stray:
            turnouts[each.counted.slot].append(each.counted.turnout)
    ratios = [
        each.counted.turnout / median(turnouts[each.counted.slot])
        for each in confirmed
        if each.counted.slot in turnouts and each.counted.headcount
    ]
    return len(ratios) >= _MIN_CLASSES and median(ratios[:_MAX_CONFIRMING]) <= 1 / DRIFTING
