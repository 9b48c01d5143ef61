"""Where a file can mean two things, reading asks. All the questions of a run come together."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import indent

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
    candidates: tuple[str, ...] = ()
    """A line for each column that may be meant."""
    file: str = ""
    """The name of the one file that the answer is about, if it is about one."""
    blank: str = f'"{BLANK}"'


class Unanswered(BadInput):
    """Questions, with one piece of campus.toml that has a line for each."""

    def __init__(self, questions: Sequence[Question], several_files: bool = False) -> None:
        self.questions = list(questions)
        settings: dict[str, dict[str, Question]] = defaultdict(dict)
        for each in questions:
            table = each.table
            if each.file and several_files:
                table += "." + json.dumps(glob.escape(each.file), ensure_ascii=False)
            settings[table].setdefault(each.key, each)
        asked = [each for table in settings.values() for each in table.values()]
        doubts = ["\n".join([q.doubt, *(indent(c, "  ") for c in q.candidates)]) for q in asked]
        tables = [
            "\n".join([f"[{table}]", *map(_line, each.values())])
            for table, each in settings.items()
        ]
        count = [f"The files leave {len(asked)} questions open."] * (len(asked) > 1)
        cure = "Add this to campus.toml, with each blank filled in, and pass it with --campus:"
        super().__init__("\n\n".join([*count, *doubts, cure, *tables]))


def quoted(text: str) -> str:
    """Text as TOML and messages quote it."""
    return json.dumps(text[:200], ensure_ascii=False)


def one_of(answers: Iterable[str]) -> str:
    return " or ".join(map(quoted, answers))


def question(doubt: str, table: str, key: str, answers: Iterable[str]) -> Unanswered:
    """The error for one question that has a few possible answers."""
    return Unanswered([Question(doubt, table, key, one_of(answers))])


def _line(asked: Question) -> str:
    return f"{asked.key} = {asked.blank}  # {asked.hint}"
