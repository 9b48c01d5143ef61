"""Why hours stay at design airflow, in words."""

from occupancy.forecast.warnings import DOUBTS
from training.reports.savings.served_answers import NOT_RECORDED, NOT_VALID

MIN_SHARE = 0.005

_CAUSES = {code: reason.meaning for code, reason in DOUBTS.items()} | {
    "class_size_unknown": "Nothing says how many will come to a class",
    NOT_RECORDED: "No service was running, or it did not know the room",
    NOT_VALID: "The answer that was served was not valid",
}


def explained(shares: dict[str, float]) -> list[tuple[str, float]]:
    """Each cause with its share of the hours. Those that would round to 0% are left out."""
    return [(_CAUSES[reason], share) for reason, share in shares.items() if share >= MIN_SHARE]
