"""Finds a room list's laboratories where its column of types does not show them."""

import pandas as pd

from occupancy.names import match_key
from occupancy.ventilation.room import LABORATORY, space_type_of
from training.inputs.tables.categories import either, texts, where
from training.inputs.tables.cells.places import is_laboratory
from training.inputs.tables.cells.text import NO, can_be_kept
from training.inputs.tables.columns.assignment import Assignment, Column
from training.inputs.tables.columns.headers import Hint
from training.inputs.tables.columns.profile import Kind
from training.inputs.tables.questions import BLANK, Question, quoted

_MAX_TYPES = 60


def mark_laboratories(assigned: Assignment) -> None:
    """Mark an untyped room as a laboratory if a cell says so, or is ticked under such as `Wet lab`.

    Types in another script, of which none is known for a laboratory's, are asked about.
    """
    if assigned.names.is_off(("space_type", 0)):
        return
    named, types = assigned.choices.settings.laboratory_types, assigned.of("space_type")
    keys, foreign, has_any = set(map(match_key, named or ())), [], False
    for column in [*types, *assigned.free(Kind.FLAG, Kind.WORDS, Kind.TEXT)]:
        if column.says(Hint.BUILDING):
            continue
        is_lab = where(column.cells, lambda cell: is_laboratory(cell) or match_key(cell) in keys)
        if column.holds(Kind.FLAG) and is_laboratory(column.header):
            is_lab = where(column.cells, lambda mark: mark.upper() not in NO)
        elif _is_foreign(column) and (column in types or _may_hold_types(column)):
            foreign.append(column)
        if is_lab.any():
            own, has_any = assigned.taken.setdefault(("space_type", 0), column), True
            is_lab = is_lab & ~where(own.cells, space_type_of) if types else is_lab
            marked = pd.Series(texts(["", LABORATORY], is_lab.astype(int)), column.raw.index)
            own.cells = pd.Series(either(marked, own.cells), marked.index) if types else marked
            assigned.guessed.update(() if types else [column])
            column.why_unused, types = "it only shows laboratories", [own]
    if foreign and named is None and not has_any:
        cells = tuple(c for column in foreign for c in column.profile.cells if can_be_kept(c))
        doubt = f"{assigned.sheet}: which of {quoted(foreign[0].header)} are laboratories?"
        hint = f"any of {', '.join(map(quoted, cells[:_MAX_TYPES]))}; or []"
        asked = Question(doubt, "files", "laboratory_types", hint, cells, blank=f'["{BLANK}"]')
        assigned.choices.questions.append(asked)


def _is_foreign(column: Column) -> bool:
    return column.profile.share_where(lambda cell: len(cell) > 3 and not cell.isascii()) > 0.5


def _may_hold_types(column: Column) -> bool:
    return 2 < len(column.profile.cells) <= len(column.raw) / 2
