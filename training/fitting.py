"""The work of `fit` and `evaluate`, step by step."""

from dataclasses import replace
from typing import TYPE_CHECKING

from occupancy.bookings.timetable import Timetable
from occupancy.storage.store import REPORT, Store
from training.inputs.importing.importer import (
    Inputs,
    read_import,
    refusing_no_rooms,
    store_import,
    stored_timetable,
)
from training.inputs.importing.printing import print_import
from training.inputs.printing import print_reading
from training.models.current_model import RECORD, CurrentModel, load_current_model, pack_record
from training.models.data import TrainingData, gather
from training.models.evaluation import gates

if TYPE_CHECKING:  # the learning libraries take seconds to load, and a fit may not need them
    from training.models.train import Learned


def fit_store(inputs: Inputs, store: Store) -> bool:
    """Import, and then train. Says whether all is well. `force` concerns the model alone."""
    imported = store_import(replace(inputs, force=False), store)
    print_reading(imported.records, imported.timetable)
    with store.locked("fit"):  # imports and rollbacks go on meanwhile
        timetable = stored_timetable(store, False)[1]
        data, current = gather(imported, timetable, store.folder), load_current_model(store)
        is_known = current and current.manifest["data"]["fingerprint"] == data.fingerprint
        if current and is_known and not inputs.force:
            print(f"There is nothing new to learn, so version {current.version} stays.")
            is_promoted = True
        else:
            is_promoted = _train(data, current, store, inputs.force)
    print_import(imported, store.served_model(timetable))
    return is_promoted and not imported.needs_an_operator


def evaluate_files(inputs: Inputs, store: Store) -> "Learned":
    """Section files are judged by themselves. Without any, the store is."""
    from training.models.train import THOROUGH, learn

    stored = Timetable() if inputs.files else stored_timetable(store, False)[1]
    imported = refusing_no_rooms(read_import(inputs, stored))
    print_reading(imported.records, imported.timetable)
    data = gather(imported, imported.timetable, None if inputs.files else store.folder)
    return learn(data, None if inputs.files else load_current_model(store), THOROUGH)


def _train(data: TrainingData, current: CurrentModel | None, store: Store, force: bool) -> bool:
    """Train and store a model. Says whether it passed the gate, and is served."""
    from training.models.evaluation.printing import print_fit
    from training.models.train import QUICK, learn, progress
    from training.reports.model.page import report_page

    learned = learn(data, current, QUICK)
    trial = next(iter(learned.trials), None)
    progress("Writing the report")
    files = {
        REPORT: report_page(data, learned).encode(),
        RECORD: pack_record(gates.holdout(trial) if trial else None, learned.shadow),
    }
    objection = None
    if current and not force:
        terms = current.manifest["data"]["terms"]
        objection = gates.model_objection(
            current.model, terms, current.holdout, learned.model, trial
        )
    with store.locked():
        version = store.add_model(
            learned.model, learned.facts | {"held_back": objection or ""}, files
        )
        if not objection:
            store.models.promote(version)

    print_fit(learned.facts)
    for room_id, doubt in learned.model.doubted_counters.items():
        print(f"Counter doubted in {room_id} since {doubt.since}: {doubt.evidence} {doubt.cure}")
    if data.timetable.terms and not data.meetings:
        print("No enrolment is settled, so classes are answered with every seat filled.")
    print(f"Report: {store.models.folder / str(version) / REPORT}")
    if objection:
        print(
            f"Stored version {version}. The timetable is served, but the model is held back: "
            f"{objection}. If that is right, run `roomcast models promote {version}`."
        )
    else:
        print(f"Stored and promoted version {version}.")
    return not objection
