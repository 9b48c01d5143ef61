"""What the forms share: their values and errors, the second step that confirms, and the log."""

import datetime as dt
import hashlib
import logging
from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import TypeAdapter

from service.console.formats import Formats, capital_first
from service.logs import log
from service.requests import fields
from service.requests.bodies import validated
from service.requests.problems import Problem, wrong_field
from service.web.access import operator_name
from service.web.dependencies import CampusSnapshot, Now

Values = dict[str, str]

_DATE = TypeAdapter(fields.Date)
_PLAINER = {
    "Field required": "Fill this in",
    "Input should be a valid integer, unable to parse string as an integer": "Give a whole number",
    "Input should be greater than or equal to": "Give at least",
    "Input should be less than or equal to": "Give at most",
}


def filled_in(boxes: Mapping[str, object]) -> Values:
    texts = {name: text.strip() for name, text in boxes.items() if isinstance(text, str)}
    return {name: text for name, text in texts.items() if text}


async def _posted(request: Request) -> Values:
    async with request.form() as form:
        return filled_in(form)


async def _day(snapshot: CampusSnapshot, now: Now, date: Annotated[str, Query()] = "") -> dt.date:
    if not date:
        return Formats.of(snapshot.planner.campus).date(now)
    return date_in("date", date)


Posted = Annotated[Values, Depends(_posted)]
"""A form's boxes, without the empty ones."""
Day = Annotated[dt.date, Depends(_day)]
"""The `date` of the query, or else today."""


def date_in(box: str, text: str) -> dt.date:
    try:
        return validated(_DATE, text)
    except Problem as problem:
        raise wrong_field(box, problem.errors[0]["message"]) from None


def errors_by_box(problem: Problem, otherwise: str) -> Values:
    """A problem's messages by form box; under `otherwise` if it names none. A 5xx is raised."""
    if problem.status >= 500:
        raise problem
    errors = {each["field"]: each["message"] for each in problem.errors} or {
        otherwise: str(problem)
    }
    return {box: _in_plain_words(message) for box, message in errors.items()}


def fingerprint(*what: object) -> str:
    """A digest of a change and its effect. A confirmation holds while both stay as shown."""
    return hashlib.sha256(repr(what).encode()).hexdigest()[:16]


def log_write(request: Request, action: str, **facts: object) -> None:
    log("console_write", logging.INFO, action=action, operator=operator_name(request), **facts)


def _in_plain_words(message: str) -> str:
    for jargon, plain in _PLAINER.items():
        message = message.replace(jargon, plain)
    return capital_first(message)
