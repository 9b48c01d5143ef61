"""`roomcast fit`, `evaluate` and `compare`."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from occupancy.terminal import DEFAULT_STORE, HELD_BACK, StoreOption, errors_as_messages
from training.cli.options import AsOf, Bookings, Campus, CountFiles, Files, Json, Rooms


@errors_as_messages()
def fit(
    files: Files = None,
    rooms: Rooms = None,
    bookings: Bookings = None,
    counts: CountFiles = None,
    campus: Campus = None,
    store: StoreOption = DEFAULT_STORE,
    as_of: AsOf = None,
    force: Annotated[
        bool, Option("--force", help="Train even with nothing new, and serve a worse model.")
    ] = False,
    drop_term: Annotated[
        list[str] | None, Option(metavar="TERM", help="Forget a stored term.")
    ] = None,
) -> None:
    """Import the files, and then train, store and promote a model.

    The model learns from every term and count in the store.
    """
    from occupancy.storage.store import Store
    from training.fitting import fit_store
    from training.inputs.importing.importer import Inputs

    inputs = Inputs(
        files or (), rooms, bookings or (), counts or (), campus, as_of, force, drop_term or ()
    )
    if not fit_store(inputs, Store(store)):
        raise SystemExit(HELD_BACK)


@errors_as_messages()
def compare(
    file: Annotated[Path, Argument(help="Any table: CSV, TSV or a workbook.")],
    formula: Annotated[str, Option(help='Like "y ~ a*b + offset(log(t))".')],
    zero: Annotated[str, Option(metavar="TERMS", help="The terms of the zero part.")] = "1",
    weights: Annotated[str | None, Option(metavar="COL", help="A column of frequencies.")] = None,
    families: Annotated[str, Option(metavar="A,B", help="Such as nb,zinb,latent_poisson_3.")] = "",
    as_json: Json = False,
) -> None:
    """Fit and rank count models on any table."""
    from training.inputs.tables.opening import read_table
    from training.models.regression import comparison, findings
    from training.models.regression.formula import observations

    data = observations(read_table(file), formula, zero, weights)
    fits = comparison.fit_families(data, families.lower().replace(",", " ").split())
    found = findings.findings(fits)
    if as_json:
        print(findings.as_json(found))
    else:
        findings.print_findings(found)


@errors_as_messages()
def evaluate(
    files: Files = None,
    rooms: Rooms = None,
    bookings: Bookings = None,
    counts: CountFiles = None,
    campus: Campus = None,
    store: StoreOption = DEFAULT_STORE,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Backtest against the baselines, and show the air saved.

    Without section files it judges what the store holds. It stores nothing.
    """
    from occupancy.storage.store import Store
    from training.fitting import evaluate_files
    from training.inputs.importing.importer import Inputs
    from training.models.evaluation.printing import print_evaluation

    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        facts = evaluate_files(
            Inputs(files or (), rooms, bookings or (), counts or (), campus, as_of), Store(store)
        )
    if as_json:
        print(json.dumps(facts.as_json(), indent=1))
    else:
        print_evaluation(facts)
