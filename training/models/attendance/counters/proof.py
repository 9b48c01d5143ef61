"""A counter's proof that it does not miss half of the people.

Low counts cannot tell a poorly attended class from a poor counter. Only high ones can: a counter
that misses half reads no class as much more than half full, while even a campus with low turnout
has some full classes, such as a first lecture or a test. Where none is, only hand counts can tell.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from occupancy.sensors.hand_counts import Check
from training.models.attendance.counts import CountedClass

MIN_ENROLLMENT = 10
"""In a smaller class, a teacher and a visitor would be proof."""
PROVING_CLASSES = 3
PROVING_TURNOUT = 0.6
_HALF = 0.5
_MAX_OF_ONE_COURSE = 2
"""One course cannot be the whole proof, since its enrolment may be understated."""


def fullest_classes(classes: Iterable[CountedClass]) -> list[CountedClass]:
    """The three that say most for the counter, with at most two of one course."""
    fullest: list[CountedClass] = []
    large = (each for each in classes if each.meeting.enrollment >= MIN_ENROLLMENT)
    for counted in sorted(large, key=lambda each: each.steady_turnout, reverse=True):
        if sum(_course(each) == _course(counted) for each in fullest) < _MAX_OF_ONE_COURSE:
            fullest.append(counted)
        if len(fullest) == PROVING_CLASSES:
            break
    return fullest


def is_proof(fullest: list[CountedClass]) -> bool:
    """Whether three classes were, together, as far above half full as three at 60% would be.

    No course earns more than two classes' worth, so 100%, 56% and 55% are proof, while 100%,
    100% and 45% are not, if the first two are one course.
    """
    worth = PROVING_TURNOUT - _HALF
    above_half: dict[object, float] = defaultdict(float)
    for counted in fullest:
        above_half[_course(counted)] += counted.steady_turnout - _HALF
    earned = sum(min(each, _MAX_OF_ONE_COURSE * worth) for each in above_half.values())
    return len(fullest) == PROVING_CLASSES and earned >= PROVING_CLASSES * worth - 1e-9


def is_proof_by_hand(checks: Sequence[Check]) -> bool:
    """Whether a term has three hand counts that agree, and three for each that does not."""
    agreeing = sum(each.agrees for each in checks)
    return agreeing >= PROVING_CLASSES * max(len(checks) - agreeing, 1)


def describe_missing_proof(fullest: list[CountedClass], checks: Sequence[Check]) -> str:
    needed = f"It has yet to count {PROVING_TURNOUT:.0%} of the enrolment in three classes"
    turnouts = ", ".join(f"{each.steady_turnout:.0%}" for each in fullest)
    found = f"{needed}; its fullest were {turnouts}." if fullest else f"{needed}."
    agreeing = sum(each.agrees for each in checks)
    return f"{found} Hand counts that agree: {agreeing} of {len(checks)}." if checks else found


def _course(counted: CountedClass) -> object:
    """Without a course number, each weekly slot is taken for a course of its own."""
    meeting = counted.meeting
    if meeting.course_number:
        return meeting.subject, meeting.course_number
    return counted.day.weekday(), meeting.start_time
