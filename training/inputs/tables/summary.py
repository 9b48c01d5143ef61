"""What reading did with each file and row."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from training.inputs.tables.questions import Question, Unanswered

EXAMPLES = 3


@dataclass
class Source:
    name: str
    kind: str
    rows: int
    columns: dict[str, str]
    """The header that became each field, by the field's key under [columns]."""
    unused: list[tuple[str, str]] = field(default_factory=list)
    """Each other column's header, and why it is not used."""
    skipped: Counter[str] = field(default_factory=Counter)
    """The sheet's rows that hold no data, by what they are."""
    parts: int = 0
    """What the rows came to, once each of their rooms, times and date ranges stood alone."""


@dataclass
class Summary:
    sources: list[Source] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    broken: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def leave_out(self, reason: str, rows: pd.DataFrame) -> None:
        """`rows` say where they came from, in `source` and `row`."""
        if len(rows):
            self.left_out[reason] += len(rows)
            first = rows.head(EXAMPLES - len(self.examples[reason]))
            for source, row in zip(first["source"], first["row"], strict=True):
                self.examples[reason].append(f"{self.sources[source].name}, row {row}")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def collecting_questions(self) -> Iterator[None]:
        """Keep a question for the end and go on, so that all of them are asked in one round."""
        try:
            yield
        except Unanswered as unanswered:
            self.questions += unanswered.questions
