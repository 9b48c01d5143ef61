"""The work of `fit` and `evaluate`, step by step."""

import gc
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

if TYPE_CHECKING:  # the learning libraries take a second to load, and a fit may not need them
    from training.models.facts import ModelFacts


def fit_store(inputs: Inputs, store: Store) -> bool:
    """Import, and then train. Says whether all is well. `force` concerns the model alone."""
    imported = store_import(replace(inputs, force=False), store)
    print_reading(imported.records, imported.timetable)
    with store.locked("fit"):  # imports and rollbacks go on meanwhile
        timetable = stored_timetable(store, False)[1]
        data, current = gather(imported, timetable, store.folder), load_current_model(store)
        if current and current.fingerprint == data.fingerprint and not inputs.force:
            print(f"There is nothing new to learn, so version {current.version} stays.")
            is_promoted = True
        else:
            is_promoted = _train(data, current, store, inputs.force)
    print_import(imported, store.served_model(timetable))
    return is_promoted and not imported.needs_an_operator


def evaluate_files(inputs: Inputs, store: Store) -> "ModelFacts":
    """Trains and scores a model, and stores nothing. Without section files, it uses the store."""
    from training.models.train import THOROUGH, finish_learning, start_learning

    stored = Timetable() if inputs.files else stored_timetable(store, False)[1]
    imported = refusing_no_rooms(read_import(inputs, stored))
    print_reading(imported.records, imported.timetable)
    data = gather(imported, imported.timetable, None if inputs.files else store.folder)
    current = None if inputs.files else load_current_model(store)
    return finish_learning(start_learning(data), current, THOROUGH).facts


def _train(data: TrainingData, current: CurrentModel | None, store: Store, force: bool) -> bool:
    """Train and store a model. Says whether it passed the gate, and is served."""
    from training.models.evaluation.gates import holdout, model_objection
    from training.models.evaluation.printing import print_fit
    from training.models.train import QUICK, finish_learning, progress, start_learning
    from training.reports.model.page import report_page
    from training.reports.model.regressions import regressions_part

    gc.freeze()  # the libraries and the data stay to the end, so scanning them would be in vain
    started = start_learning(data)
    regressions = regressions_part(started.published)  # while the trees grow
    learned = finish_learning(started, current, QUICK)
    trial = learned.latest_trial
    progress("Writing the report")
    files = {
        REPORT: report_page(data.timetable, learned, regressions).encode(),
        RECORD: pack_record(holdout(trial) if trial else None, learned.shadow),
    }
    objection = model_objection(current, learned.model, trial) if current and not force else None
    manifest = learned.facts.as_json() | {"held_back": objection or ""}
    with store.locked():
        version = store.add_model(learned.model, manifest, files)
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
