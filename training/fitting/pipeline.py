"""The work of `fit` and `evaluate`, step by step."""

import json
from collections.abc import Iterator

from occupancy.bookings.timetable import Timetable
from occupancy.errors import StorageError
from occupancy.storage.store import CLASS_COUNTS, REPORT, Store
from training.attendance.counts import lately
from training.evaluation import gates
from training.evaluation.printing import print_fit
from training.fitting.current_model import RECORD, Served, load_served, pack_record
from training.fitting.data import Evidence, Inputs, gather
from training.fitting.train import QUICK, THOROUGH, Learned, learn, progress
from training.report.page import report_page


def fit_store(inputs: Inputs, store: Store, force: bool) -> bool:
    """Fit and store. Says whether the gates let the result be served."""
    pointer, stored = _stored_timetable(store, force)
    evidence = gather(inputs, stored, store.folder)
    with store.locked():
        if (now := _stored_timetable(store, force))[0] != pointer:  # another fit came first
            stored = now[1]
            evidence = gather(inputs, stored, store.folder)
        served = load_served(store)
        learned = learn(evidence, served, QUICK)
        trial = next(iter(learned.trials), None)
        progress("Writing the report")
        files = {
            REPORT: report_page(evidence, learned).encode(),
            CLASS_COUNTS: json.dumps(
                lately(evidence.counts.classes, evidence.timetable.campus.zone)
            ).encode(),
            RECORD: pack_record(gates.holdout(trial) if trial else None, learned.shadow),
        }
        lost = gates.timetable_objection(stored, evidence.timetable)
        objection = lost or (served and _model_objection(served, learned))
        facts = learned.facts | {"held_back": "" if force else objection or ""}
        version = store.add_model(learned.model, facts, files)
        timetable = store.add_timetable(evidence.timetable)
        # The timetable goes first: any model can answer for it, and a stale one loses air.
        if force or not lost:
            store.timetables.promote(timetable)
        if force or not objection:
            store.models.promote(version)

    print_fit(learned.facts)
    for line in _advice(evidence):
        print(line)
    print(f"Report: {store.models.folder / str(version) / REPORT}")
    if force or not objection:
        print(f"Stored and promoted version {version}.")
        return True
    held = (
        "The timetable and the model are" if lost else "The new timetable is served. The model is"
    )
    print(
        f"Stored version {version}. {held} held back: {objection}. If that is right, pass --force."
    )
    return False


def evaluate_files(inputs: Inputs, store: Store) -> Learned:
    """Section files are judged by themselves. Without any, the store is."""
    if inputs.files:
        evidence, served = gather(inputs, Timetable(), None), None
    else:
        evidence = gather(inputs, _stored_timetable(store, False)[1], store.folder)
        served = load_served(store)
    return learn(evidence, served, THOROUGH)


def _stored_timetable(store: Store, force: bool) -> tuple[int | None, Timetable]:
    try:
        version = store.timetables.served()
        return version, store.timetable(version)
    except StorageError as error:
        if force:
            return None, Timetable()
        raise StorageError(f"{error} Fit every term's files again, with --force.") from None


def _model_objection(served: Served, learned: Learned) -> str | None:
    terms, trial = served.manifest["data"]["terms"], next(iter(learned.trials), None)
    return gates.model_objection(served.model, terms, served.holdout, learned.model, trial)


def _advice(evidence: Evidence) -> Iterator[str]:
    """Which settings would let an empty room be answered as `vacant`."""
    timetable, campus = evidence.timetable, evidence.timetable.campus
    if not any(term.room_ids - {""} for term in timetable.terms.values()):
        return
    latest = list(timetable.terms)[-1]
    needs = {
        'timezone = "America/New_York", or your own': not campus.timezone,
        "timetable_complete = true, if the files hold every booking": not campus.timetable_complete,
        f"[terms] {latest} = {{ start = ..., end = ... }}": latest and latest not in campus.terms,
    }
    if any(needs.values()):
        yield "Empty rooms get full air until campus.toml (--campus) has:"
        yield from (f"  {setting}" for setting, is_missing in needs.items() if is_missing)
    if not latest:
        yield "These files name no term, so they are no timetable. Add a `term` column."
    if not evidence.meetings:
        yield "No enrolment is settled, so classes are answered with every seat filled."
