"""Uploading exports and a room list: how they are read, their questions, and storing them."""

import datetime as dt
import json
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from fastapi import Request, Response
from pydantic import JsonValue
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from occupancy.bookings.timetable import Timetable
from occupancy.campus.decisions import Decision, with_decisions
from occupancy.campus.vocabulary import SEASONS
from occupancy.errors import BadInput, StorageError
from occupancy.limits import MAX_FILE_BYTES
from service.console.decision_forms import CalendarForm, place_decision
from service.console.forms import Posted, Values, date_in, errors_by_box, filled_in, log_write
from service.console.rendering import form_page, redirect
from service.console.upload import Job, Upload
from service.requests.problems import Problem, wrong_field
from service.state.live import LiveState
from service.web.access import Access, operator_name
from service.web.dependencies import Live, Now
from service.web.routing import page_router

uploads, writes = page_router(Access.WRITE, MAX_FILE_BYTES), page_router(Access.WRITE)
ROUTERS = (uploads, writes)

NO_COLUMN = "\N{EM DASH}"
"""In a form, the answer that a file has no such column."""
_BOXES = ("exports", "rooms", "bookings")
_MAX_FILES = 200
_BUSY = "Another upload is being worked on. Wait until it is done."


@writes.get("/upload")
def upload_page(request: Request, live: Live) -> Response:
    """The upload as it stands. Only an operator sees it, since it shows the files' own cells."""
    job = Upload(live.store).job()
    if job and job.stage == "done":
        live.follow_store()
    return _page(request, live, job, None, {})


@uploads.post("/upload")
async def take_files(request: Request, live: Live) -> Response:
    async with request.form(max_files=_MAX_FILES) as form:
        try:
            await run_in_threadpool(_keep_and_read, form, operator_name(request), live)
        except Problem as problem:
            return _page(request, live, None, filled_in(form), errors_by_box(problem, "exports"))
    return redirect(request, "upload")


@writes.post("/upload-answers")
def take_answers(request: Request, live: Live, now: Now, values: Posted) -> Response:
    """Discard the upload; or read it again with the form's answers, and perhaps store it."""
    upload, action = Upload(live.store), values.get("action")
    job = upload.job()
    if not job or job.is_running or values.get("since") != str(job.since):
        return redirect(request, "upload")
    if action == "discard" or job.stage == "done":
        upload.discard()
        return redirect(request, "upload")
    try:
        given = [*_answers(job, values), *_calendar(job, live).decisions(values)]
        decisions = {each.id: each for each in job.decisions}
        decisions |= {d.id: replace(d, author=operator_name(request), made=now) for d in given}
        _as_decided(list(decisions.values()), live)
    except Problem as problem:
        return _page(request, live, job, values, errors_by_box(problem, "timezone"))
    if action == "store":
        log_write(request, "upload", files=len(job.exports + job.rooms + job.bookings))
    answered = {"decisions": list(decisions.values()), "author": operator_name(request)}
    upload.start(job.model_copy(update=answered), may_store=action == "store")
    return redirect(request, "upload")


def _keep_and_read(form: FormData, author: str, live: LiveState) -> None:
    if not live.store.is_writable:
        raise Problem(409, "The store is read-only here.")
    files = {
        box: [each for each in form.getlist(box) if isinstance(each, UploadFile) and each.filename]
        for box in _BOXES
    }
    names = {box: [_safe_name(each.filename or "") for each in files[box]] for box in _BOXES}
    every = [name.casefold() for own in names.values() for name in own]
    if not every or len(set(every)) < len(every):
        raise wrong_field("exports", "Two files have one name." if every else "Choose a file.")
    as_of = filled_in(form).get("as_of", "")
    if (files["exports"] or files["bookings"]) and not as_of:
        raise wrong_field("as_of", "Give the day on which the files were exported.")
    job = Job(author=author, as_of=as_of and str(date_in("as_of", as_of)), **names)
    upload = Upload(live.store)
    try:
        with upload.alone():
            upload.begin()
            for box in _BOXES:
                for name, each in zip(names[box], files[box], strict=True):
                    with (upload.files / name).open("wb") as kept:
                        shutil.copyfileobj(each.file, kept)
    except StorageError:
        raise wrong_field("exports", _BUSY) from None
    except OSError as error:
        upload.discard()
        raise wrong_field("exports", f"The files could not be kept: {error.strerror}.") from None
    upload.start(job, may_store=False)


def _safe_name(given: str) -> str:
    """A file's name, without folders or odd characters. It is kept, since it may give the term."""
    name = re.sub(r"[^\w .,()&+#-]", "_", PureWindowsPath(given).name).strip(" .-")
    return name[-100:] or "file"


def _as_decided(decisions: Sequence[Decision], live: LiveState) -> Timetable:
    """The served timetable, with its settings as these decisions would make them."""
    timetable = live.snapshot.planner.timetable
    try:
        campus = with_decisions(timetable.campus_file, [*timetable.decisions, *decisions])
    except BadInput as error:
        raise Problem(422, str(error)) from None
    return replace(timetable, campus=campus, written=timetable.campus_file)


def _calendar(job: Job, live: LiveState) -> CalendarForm:
    """The calendar's boxes: all of them for a new campus, and otherwise those of new terms.

    Any other change belongs on the settings page, which asks before it lowers air.
    """
    stored, report = live.snapshot.planner.timetable, job.report
    terms = set(report.get("terms", ())) - {*stored.terms, *stored.campus.terms}
    buildings = () if live.timetable else report.get("buildings", ())
    form = CalendarForm.of(_as_decided(job.decisions, live), terms, buildings)
    return form._replace(is_whole=not live.timetable)


def _answers(job: Job, values: Values) -> Iterator[Decision]:
    """A decision for each question and each unknown place that the form answers."""
    for at, question in enumerate(job.report["questions"]):
        setting, box = tuple(question["setting"]), f"answer-{at}"
        ticked = [each for n, each in enumerate(question["choices"]) if f"{box}-{n}" in values]
        answers: list[JsonValue] = []
        if setting == ("files", "ignore_columns"):
            answers += ticked
        elif question["blank"].startswith("["):
            if ticked or box in values:
                answers.append(ticked)
        elif box in values:
            answers.append(_typed(values[box], question))
        for answer in answers:
            shown = json.dumps(answer, ensure_ascii=False)
            yield Decision(setting, answer, f"In reading files, {setting[-1]} is {shown}.")
    for at, place in enumerate(job.report.get("unknown_places", ())):
        if room_id := values.get(f"place-{at}"):
            yield place_decision(place["name"], room_id)


def _typed(answer: str, question: dict[str, Any]) -> JsonValue:
    """A box's text as its setting takes it. A header gets back the spaces that the form trimmed."""
    if not question["blank"].startswith('"') and answer.isdecimal():
        return int(answer[:9])
    choices = (each for each in question["choices"] if each.strip() == answer)
    return "" if answer == NO_COLUMN else next(choices, answer)


def _page(
    request: Request, live: LiveState, job: Job | None, values: Values | None, errors: Values
) -> Response:
    calendar = job and _calendar(job, live)
    if calendar and values is None:
        values = calendar.values()
    year = dt.date.fromisoformat(job.as_of).year if job and job.as_of else dt.date.today().year
    return form_page(
        request,
        "upload",
        values or {},
        errors,
        job=job,
        seconds=job and time.time() - job.since,
        calendar=calendar,
        has_campus=bool(live.timetable),
        terms=[f"{each}-{season}" for each in range(year + 1, year - 6, -1) for season in SEASONS],
        max_bytes=MAX_FILE_BYTES,
        NO_COLUMN=NO_COLUMN,
    )
