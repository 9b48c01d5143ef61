"""Pieces of sentences that messages and pages share."""


def counted(number: float, noun: str, plural: str = "") -> str:
    """Like `1 room` or `1,200 rooms`."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"
