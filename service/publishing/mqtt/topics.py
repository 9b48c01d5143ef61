"""Turns answers into the messages that differ from those before."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic_core import to_json

from service.publishing.rounds import AnyAnswer
from service.publishing.subjects import Kind, Subject

_AMOUNTS = (
    "upper_headcount",
    "design_headcount",
    "outdoor_air_people_cfm",
    "outdoor_air_area_cfm",
    "outdoor_air_cfm",
    "outdoor_air_people_ls",
    "outdoor_air_area_ls",
    "outdoor_air_ls",
)
# `valid` comes last, so that it never vouches for values which have yet to arrive.
_KEYS = (
    *_AMOUNTS,
    "predicted_headcount",
    "basis",
    "occupied",
    "minutes_to_next_class",
    "run",
    "minutes_to_next_run",
    "rooms_at_full_air",
    "valid",
)
_TO_THE_MINUTE = len("2025-09-08T10:30")


class NewValue(NamedTuple):
    topic: str
    payload: bytes
    is_rise: bool


class Topics:
    """Each subject's last answer. With `single_values`, each key has a topic too."""

    def __init__(self, single_values: bool) -> None:
        self._keys = _KEYS if single_values else ()
        self._last: dict[tuple[Kind, str], AnyAnswer] = {}

    def changes(self, subject: Subject, answer: AnyAnswer) -> Iterator[NewValue]:
        """The topics that an answer changes. `is_rise` says whether it gives more air."""
        topic = f"{subject.kind}s/{subject.name}"
        # Often `valid_until` is just a quarter of an hour from now. It is news once a minute.
        compared = {**answer, "valid_until": answer["valid_until"][:_TO_THE_MINUTE]}
        last = self._last.get((subject.kind, subject.name), {})
        if compared == last:
            return
        self._last[subject.kind, subject.name] = compared
        is_rise = not last or _is_rise(last, answer)
        yield NewValue(topic, to_json(answer), is_rise)
        for key in self._keys:
            if key in answer and answer[key] != last.get(key):
                value = answer[key]
                payload = value.encode() if isinstance(value, str) else to_json(value)
                yield NewValue(f"{topic}/{key}", payload, is_rise)

    def forgotten(self, subjects: list[Subject]) -> list[Subject]:
        """Subjects that were published and are now unknown, as after the store was rebuilt."""
        gone = self._last.keys() - {(subject.kind, subject.name) for subject in subjects}
        return [Subject(kind, name, 0, (), False) for kind, name in gone]


def _is_rise(before: AnyAnswer, after: AnyAnswer) -> bool:
    """Whether a controller that acts on the new answer gives more air."""
    if before["valid"] and not after["valid"]:
        return True
    return any(after[key] > before[key] for key in (*_AMOUNTS, "occupied", "run") if key in after)
