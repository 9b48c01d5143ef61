"""Reads each row's subject, course, section, level and component."""

import re

from occupancy.campus.vocabulary import component_name, level_name
from training.inputs.tables.categories import distinct, mapped, text_columns
from training.inputs.tables.cells.text import if_keepable
from training.inputs.tables.columns.choosing import Content
from training.inputs.tables.rows import Rows

_WHOLE_COURSE = re.compile(
    r"([^\W\d][^\d]*?)[-_* ]*(\d\w*)(?:(?:[-_* ]| - (?=\w+$))([A-Z\d_]{1,6}|\d\w*))?(?: .*)?"
)


def read_courses(rows: Rows) -> None:
    table, layout = rows.table, rows.layout
    if layout.header("course_number") != "course_number" or not layout.has("course_number"):
        cells, codes = distinct(table, ["subject", "course_number", "section"])
        split = text_columns((_course(*cell) for cell in cells), codes)
        table["subject"], table["course_number"], table["section"] = split
    table["course_number"] = mapped(table["course_number"], if_keepable)
    table["component"] = mapped(table["component"], component_name)
    table["level"] = mapped(table["level"], level_name)
    if (
        not layout.has("level")
        and layout.has("course_number")
        and layout.content != Content.BOOKINGS
    ):
        threshold = rows.campus.files.graduate_from
        table["level"] = mapped(table["course_number"], lambda n: _level(n, threshold))
        rows.note(
            f"Level comes from the course number: graduate from {threshold or '500 or 5000'}. "
            "[files] graduate_from sets this."
        )


def _course(subject: str, number: str, section: str) -> tuple[str, str, str]:
    """A row's subject, number and section, where one cell may hold all three: `BIO 101-02`."""
    if (whole := _WHOLE_COURSE.fullmatch(section)) and whole[3]:
        number, section = number or section, whole[3]
    found = _WHOLE_COURSE.fullmatch(number)
    if not found or (subject and found[1].upper() != subject.upper()):
        return subject, number, section
    return found[1], found[2], section or found[3] or ""


def _level(course_number: str, threshold: int | None) -> str:
    if not (digits := re.search(r"[1-9]\d{0,8}", course_number)):
        return ""
    graduate_from = threshold or 5 * 10 ** max(len(digits[0]) - 1, 2)
    return "graduate" if int(digits[0]) >= graduate_from else "undergraduate"
