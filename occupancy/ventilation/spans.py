"""Stretches of time, and how they combine."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    """From `start` up to `end`."""

    start: int
    end: int


def joined_spans(spans: Iterable[Span], shortest_gap: int = 0) -> list[Span]:
    """Sort spans, and join those that touch or lie less than `shortest_gap` apart."""
    whole: list[Span] = []
    for span in sorted(spans):
        if not whole or span.start - whole[-1].end >= max(shortest_gap, 1):
            whole.append(span)
        elif span.end > whole[-1].end:
            whole[-1] = Span(whole[-1].start, span.end)
    return whole


def parts_within(spans: Sequence[Span], window: Span) -> list[Span]:
    """The spans cut to a window. Those outside it are left out."""
    return [
        Span(max(start, window.start), min(end, window.end))
        for start, end in spans
        if start < window.end and window.start < end
    ]
