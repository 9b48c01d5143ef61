"""Where a file can mean two things, reading asks. All the questions of a run come together."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from occupancy.errors import BadInput

BLANK = "____"
"""Stands where the user has to fill in an answer."""


@dataclass(frozen=True)
class Question:
    doubt: str
    table: str
    key: str
    """The setting that answers it, under `table` in campus.toml."""
    hint: str
    """What to write in the blank."""
    choices: tuple[str, ...] = ()
    """The possible answers, best first. For a field, they are all the file's headers."""
    details: tuple[str, ...] = ()
    """Lines that show the columns which may be meant."""
    file: str = ""
    """The name of the file that the answer is about, if it is not about all."""
    blank: str = f'"{BLANK}"'
    without: str = ""
    """What an empty answer means, if one may be given."""

    @property
    def setting(self) -> tuple[str, ...]:
        """The tables and the key that would answer it for its own file."""
        key = json.loads(self.key) if self.key.startswith('"') else self.key
        return *self.table.split("."), *[glob.escape(self.file)] * bool(self.file), key


class Unanswered(BadInput):
    """Questions, with one piece of campus.toml that has a line for each."""

    def __init__(self, questions: Sequence[Question], several_files: bool = False) -> None:
        settings: dict[str, dict[str, Question]] = defaultdict(dict)
        for each in questions:
            table = each.table
            if each.file and several_files:
                table += "." + quoted(glob.escape(each.file))
            settings[table].setdefault(each.key, each)
        self.questions = [each for table in settings.values() for each in table.values()]
        doubts = ["\n  ".join([each.doubt, *each.details]) for each in self.questions]
        tables = [
            "\n".join([f"[{table}]", *(f"{q.key} = {q.blank}  # {q.hint}" for q in own.values())])
            for table, own in settings.items()
        ]
        count = [f"The files leave {len(doubts)} questions open."] * (len(doubts) > 1)
        cure = "Add this to campus.toml, with each blank filled in, and pass it with --campus:"
        super().__init__("\n\n".join([*count, *doubts, cure, *tables]))


def quoted(text: str) -> str:
    """Text as TOML and messages quote it."""
    return json.dumps(text[:255], ensure_ascii=False)


def one_of(answers: Iterable[str]) -> str:
    return " or ".join(map(quoted, answers))
