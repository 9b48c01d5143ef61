"""What reading did with each file and row."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pandas as pd

EXAMPLES = 3


@dataclass
class Source:
    name: str
    kind: str
    rows: int
    columns: dict[str, str]
    """The header that became each field."""


@dataclass
class Summary:
    sources: list[Source] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    broken: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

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
